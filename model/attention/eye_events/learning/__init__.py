"""Making the detector's weights and scoring them. Detection itself needs none of this."""
