// The API's codes in plain words. A code that is not listed is shown with spaces.

const NAMES = {
  temperature_max: "Daily maximum",
  temperature_min: "Daily minimum",
  shortwave_radiation: "Solar radiation",
  wind_u: "Eastward wind",
  wind_v: "Northward wind",
  stale_nwp: "Model runs are late",
  missing_source: "A source is late",
  stale_observations: "Observations are late",
  doubted_observations: "Doubtful observations",
  source_suspended: "A source is suspended",
  no_forecast: "No forecast",
  wide_range: "Unusually wide range",
  out_of_range: "Weather beyond the training data",
  error_cohort: "A kind of hour that goes wrong",
  local_misfit: "Similar cases went wrong",
  sources_disagree: "The sources disagree",
  source_astray: "A source is grossly wrong",
};

export const TIERS = {
  trained: "Corrected by a trained model",
  bias: "Corrected by the recent average error",
  raw: "The mean of the sources, uncorrected",
};

export function named(code) {
  return Object.hasOwn(NAMES, code) ? NAMES[code] : code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
}

/** A sentence of the API, with its units as symbols. */
export const typeset = (sentence) =>
  sentence.replace(/ deg([CF])\b/g, "\u00a0°$1").replaceAll("W/m2", "W/m²").replace(/(?<=\()-(?=\d)/g, "−");
