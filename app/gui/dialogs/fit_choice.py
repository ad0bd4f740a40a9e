"""What to do with pictures of the sphere that are not 2:1."""

from PySide6.QtWidgets import QComboBox

from ....capture.stimuli.layout import FITS

FIT_TITLE = "Spheres not 2:1"


class FitChoice(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.addItem("Stop and name them")
        for name, wording in FITS.items():
            self.addItem(wording, name)

    def flags(self) -> list[str]:
        return [f"--fit={self.currentData()}"] if self.currentData() else []
