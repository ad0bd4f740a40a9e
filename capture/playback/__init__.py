"""Playing stimuli to a participant: pictures and sound, made ready off the frame loop."""
