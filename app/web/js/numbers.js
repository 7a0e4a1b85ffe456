// Numbers as text.

export const NONE = "–";

export function fixed(value, decimals = 1) {
  if (value == null) return NONE;
  const digits = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) ? `−${digits}` : digits;
}

export function signed(value, decimals = 1) {
  const text = fixed(value, decimals);
  return Number(text) > 0 ? `+${text}` : text;
}

export const percent = (fraction, decimals = 0) => (fraction == null ? NONE : `${fixed(100 * fraction, decimals)}%`);
export const signedPercent = (fraction) => (fraction == null ? NONE : `${signed(100 * fraction, 0)}%`);
export const count = (number) => number.toLocaleString("en-GB");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function chance(probability) {
  if (probability != null && probability < 0.01) return "<1%";
  return probability > 0.99 && probability < 1 ? ">99%" : percent(probability);
}
