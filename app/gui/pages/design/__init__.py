"""The Design page: blocks and steps, participants, and the stimuli's fields."""

from .page import DesignPage

__all__ = ["DesignPage"]
