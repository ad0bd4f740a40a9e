"""The tools beside the picture."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QSizePolicy

from ...widgets.basics import Choice, tool

TOOLS = {  # icon and tip
    "select": ("cursor-default-outline", "Select a region, then drag it or its grips"),
    "outline": (
        "auto-fix",
        "Click an object to get its outline. If that takes too much or too little, "
        "drag from the object's middle to its far edge.",
    ),
    "circle": ("circle-outline", "Draw a circle: drag from its centre"),
    "box": ("rectangle-outline", "Draw a box: drag from corner to corner"),
    "polygon": ("vector-polygon", "Draw a polygon: click its corners, double-click the last"),
}


def drawing_tools() -> Choice:
    choice = Choice({name: tool(*TOOLS[name], text=name.title()) for name in TOOLS})
    for each in choice.buttons.values():
        each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        each.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        each.setStyleSheet("QToolButton { font-size: 11px; padding: 5px 0; }")
    layout = choice.layout()
    assert isinstance(layout, QBoxLayout)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    layout.insertStretch(0)
    layout.addStretch()
    return choice
