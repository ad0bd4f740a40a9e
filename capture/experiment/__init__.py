"""What a design says: blocks of steps, factors and orders. Nothing here knows a study."""
