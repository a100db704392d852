"""Small spectra made of Gaussian bands, and rows of the shipped library."""

import numpy as np

from models.minerals.library import shipped
from models.minerals.resampling import BANDS_NM

NM = np.arange(350.0, 2501.0)


def rock(*bands, level=0.5):
    """Each band is a centre in nm, a standard deviation in nm and a depth."""
    spectrum = np.full(len(NM), level)
    for centre_nm, sigma_nm, depth in bands:
        spectrum *= 1 - depth * np.exp(-0.5 * ((NM - centre_nm) / sigma_nm) ** 2)
    return spectrum


def usgs(start):
    library = shipped()
    row = next(r for r, s in enumerate(library.sources) if s.startswith(f"USGS {start}"))
    known = ~np.isnan(library.reflectance[row])
    return np.interp(NM, BANDS_NM[known], library.reflectance[row, known])


def between(low_nm, high_nm):
    return (low_nm <= NM) & (high_nm >= NM)


KAOLINITE = rock((1396, 5, 0.2), (1414, 6, 0.3), (2165, 14, 0.22), (2207, 9, 0.35), (2380, 9, 0.05))
CALCITE = rock((2340, 15, 0.25), (2305, 26, 0.14), (2158, 14, 0.03), (1995, 16, 0.06))
MUSCOVITE = rock((1411, 10, 0.3), (2203, 17, 0.35), (2348, 18, 0.16), (2440, 18, 0.14))
