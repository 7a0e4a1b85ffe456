"""From a stored forecast to what callers see: units, steps, derived variables and sentences. Pure."""
