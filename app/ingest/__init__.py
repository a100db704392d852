"""Turning posts, files and tables into stored measurements."""
