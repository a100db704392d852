"""Changes to try a model with. They are written apart from those that it is hardened with."""

import numpy as np


def shifted(by_nm):
    return lambda rows, nm: np.array([np.interp(nm + by_nm, nm, row) for row in rows])


def stretched(by_nm):
    return lambda rows, nm: shifted(by_nm * np.interp(nm, nm[[0, -1]], [-1, 1]))(rows, nm)


def stepped(share, at_nm):
    return lambda rows, nm: rows * np.where(nm > at_nm, 1 + share, 1)


def tilted(share):
    return lambda rows, nm: rows * (1 + share * np.interp(nm, nm[[0, -1]], [-1, 1]))


def brighter(share):
    return lambda rows, nm: rows * (1 + share)


def raised(reflectance):
    return lambda rows, nm: rows + reflectance


def blurred(fwhm_nm):
    def change(rows, nm):
        window = np.exp(-4 * np.log(2) * ((nm - nm[:, None]) / fwhm_nm) ** 2) * np.gradient(nm)
        return rows @ (window / window.sum(axis=1, keepdims=True)).T

    return change


def unchanged(rows, nm):
    return rows


SLIGHT = {
    "Shift of +1 nm": shifted(1),
    "Shift of −1 nm": shifted(-1),
    "Stretch of 1 nm at the ends": stretched(1),
    "Step of 1% at 1000 nm": stepped(0.01, 1000),
    "Step of −1% at 975 nm": stepped(-0.01, 975),
    "Step of 1% at 1900 nm": stepped(0.01, 1900),
    "Tilt of 2%": tilted(0.02),
    "A panel 3% darker": brighter(0.03),
}
BETWEEN = {
    "Shift of 1.5 nm": shifted(1.5),
    "Shift of −2 nm": shifted(-2),
    "Step of 2% at 1000 nm": stepped(0.02, 1000),
    "Offset of +0.005": raised(0.005),
    "Offset of +0.01": raised(0.01),
    "Offset of −0.01": raised(-0.01),
    "Offset of +0.02": raised(0.02),
    "Resolution of 10 nm": blurred(10),
}
GROSS = {
    "Shift of +3 nm": shifted(3),
    "Shift of −3 nm": shifted(-3),
    "Step of 4% at 1000 nm": stepped(0.04, 1000),
    "Step of −4% at 975 nm": stepped(-0.04, 975),
    "Step of 4% at 1900 nm": stepped(0.04, 1900),
    "Tilt of 8%": tilted(0.08),
    "Offset of +0.04": raised(0.04),
    "Resolution of 15 nm": blurred(15),
    "Resolution of 30 nm": blurred(30),
}
