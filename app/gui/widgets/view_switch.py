"""Flat, or from inside."""

from PySide6.QtWidgets import QToolButton

from .basics import Choice, tool
from .stimulus_view import Viewpoint


def view_switch(viewpoint: Viewpoint, **more_inside: QToolButton) -> Choice:
    choice = Choice(
        {
            "flat": tool("panorama-variant-outline", "The whole picture", text="Flat"),
            "inside": tool(
                "panorama-sphere-outline", "Drag to look around, scroll to zoom", text="Inside"
            ),
            **more_inside,
        }
    )
    choice.changed.connect(lambda name: viewpoint.set_inside(name != "flat"))
    return choice
