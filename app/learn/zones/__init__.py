"""A zone's forecast, from those of its sites."""

from app.learn.zones.combining import combined, in_reach
from app.learn.zones.zone import ALWAYS, Member, Weights, Zone

__all__ = ["ALWAYS", "Member", "Weights", "Zone", "combined", "in_reach"]
