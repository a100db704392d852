"""Minerals from reflectance, with no calibration. Start at `identify.identify`."""
