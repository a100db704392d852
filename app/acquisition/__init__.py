"""Measuring with the configured instrument."""
