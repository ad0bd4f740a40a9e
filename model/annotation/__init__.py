"""Help with drawing regions: outlines from a click, following through a video, copies."""
