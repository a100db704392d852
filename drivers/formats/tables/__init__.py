"""Tables and libraries of spectra, as other programs export them."""
