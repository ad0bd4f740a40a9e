"""Whether groups differ, and measures of each trial for other tests."""
