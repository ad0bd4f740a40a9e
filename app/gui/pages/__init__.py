"""The window's six pages, in the order of the work."""
