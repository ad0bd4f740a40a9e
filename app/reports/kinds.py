"""The kinds of file that figures and tables are written as, by suffix."""

FIGURE_KINDS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
TABLE_KINDS = {".csv": "CSV", ".tex": "LaTeX"}
