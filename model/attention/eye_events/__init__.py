"""Fixations, saccades, smooth pursuit and blinks in raw gaze, at any rate and level of noise."""

from .detector import classify, precision_deg
from .events import EyeEvent

__all__ = ["EyeEvent", "classify", "precision_deg"]
