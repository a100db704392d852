"""The files that spectrometers write: one scan each, with its white reference."""
