// Units. Forecasts come converted; observations, scores and SHAP values come metric, and are converted here.

import { here } from "./link.js";
import { NONE, fixed } from "./numbers.js";

const IMPERIAL = {
  degC: { unit: "degF", factor: 1.8, offset: 32 },
  "m/s": { unit: "mph", factor: 3600 / 1609.344 },
  mm: { unit: "in", factor: 1 / 25.4 },
  hPa: { unit: "inHg", factor: 1 / 33.8639 },
};
const SYMBOLS = { degC: "°C", degF: "°F", "W/m2": "W/m²", degrees: "°", "degC day": "°C days", "degF day": "°F days" };
const DECIMALS = { "%": 0, "W/m2": 0, degrees: 0, in: 2, inHg: 2 };

export const system = () => (here().units === "imperial" ? "imperial" : "metric");

/** How to write values in a unit, and how to bring a metric level or difference into it. */
export function measure(unit) {
  const { factor = 1, offset = 0 } = Object.values(IMPERIAL).find((each) => each.unit === unit) ?? {};
  const symbol = SYMBOLS[unit] ?? unit;
  const decimals = DECIMALS[unit] ?? 1;
  const suffix = ["%", "°"].includes(symbol) ? symbol : `\u00a0${symbol}`;
  return {
    symbol,
    suffix,
    decimals,
    factor,
    text: (value, places = decimals) => (value == null ? NONE : fixed(value, places) + suffix),
    level: (metric) => (metric == null ? null : metric * factor + offset),
    difference: (metric) => (metric == null ? null : metric * factor),
  };
}

/** The measure, in the reader's system, of what the API gives in a metric unit. */
export const preferred = (metricUnit) => measure((system() === "imperial" && IMPERIAL[metricUnit]?.unit) || metricUnit);
