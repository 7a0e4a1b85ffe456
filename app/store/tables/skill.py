"""How good the issued forecasts have lately been."""
