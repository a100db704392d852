"""How a spectrum changes after calibration: what a model learns to ignore, and what it refuses."""
