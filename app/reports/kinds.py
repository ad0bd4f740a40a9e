"""The kinds of figure and table that can be written. Menus list them without loading more."""

FIGURE_KINDS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
TABLE_KINDS = {".csv": "CSV", ".tex": "LaTeX"}
TIDY_KINDS = {".csv": "CSV", ".parquet": "Parquet"}
TIDY_TABLES = {
    "trials": "Each trial, with its measures and its quality",
    "fixations": "Each fixation",
    "saccades": "Each saccade",
    "regions": "Each trial's dwell in each region and time bin",
    "time-course": "Mean dwell in each region and time bin, with intervals",
    "transitions": "Each trial's moves from one region to another",
    "responses": "Each answer",
}
