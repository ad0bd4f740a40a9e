"""Flat, from inside, or in a viewer's head."""

from .basics import Choice, tool
from .stimulus_view import Viewpoint


def view_switch(viewpoint: Viewpoint, *, can_ride: bool) -> Choice:
    options = {
        "flat": tool("panorama-variant-outline", "The whole picture", text="Flat"),
        "inside": tool(
            "panorama-sphere-outline", "Drag to look around, scroll to zoom", text="Inside"
        ),
    }
    if can_ride:
        options["ride"] = tool(
            "head-outline", "Ride along in the first viewer's head", text="Ride along"
        )
    choice = Choice(options)
    choice.changed.connect(lambda name: viewpoint.set_inside(name != "flat"))
    return choice
