"""Lab Streaming Layer (LSL): markers, head and gaze go out, and another tracker's gaze comes in."""
