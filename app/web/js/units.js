// Writing values in the units that the API gives them in.

import { here } from "./link.js";
import { NONE, fixed } from "./numbers.js";

const SYMBOLS = { degC: "°C", degF: "°F", "W/m2": "W/m²", degrees: "°", "degC day": "°C days", "degF day": "°F days" };
const DECIMALS = { "%": 0, "W/m2": 0, degrees: 0, in: 2, inHg: 2 };

export const system = () => (here().units === "imperial" ? "imperial" : "metric");

export function measureOf(unit) {
  const symbol = SYMBOLS[unit] ?? unit;
  const decimals = DECIMALS[unit] ?? 1;
  const suffix = ["%", "°"].includes(symbol) ? symbol : `\u00a0${symbol}`;
  return { symbol, decimals, text: (value, places = decimals) => (value == null ? NONE : fixed(value, places) + suffix) };
}
