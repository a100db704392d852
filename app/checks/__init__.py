"""Holding a model against standards, blanks and assays, and stopping its calls when it fails."""
