"""The sizes that figures can have. The window offers them without loading Matplotlib."""

SIDE_RANGE_CM, DPI_RANGE = (5, 50), (30, 600)
USUAL_DPI = 250
WIDTHS_CM = {"Two columns": 18.3, "One column": 8.9, "A slide": 28.0}
