"""Why a model refuses a row: the stable word, and what the user can do about it."""

import numpy as np

from models.arrays import Floats, Indices
from models.grid import band_name

PERCENT_MEDIAN = 1.5  # no fraction has a higher median, even on a white panel
LARGEST = float(np.finfo(np.float32).max)
_RESCAN = "rescan five to ten assayed samples and calibrate again"

REMEDIES = {
    "wet": "The sample looks wetter than those the model knows. Dry it, or add wet rescans.",
    "shifted": "The wavelengths have shifted since calibration. Have the instrument checked, or "
    f"{_RESCAN}.",
    "detector_step": "The detectors don't join as they did at calibration. Let the instrument warm "
    f"up and take a new white reference; if the step stays, {_RESCAN}.",
    "tilted": "The spectrum slopes more than at calibration. Clean the panel and take a new white "
    f"reference; if the slope stays, {_RESCAN}.",
    "resolution": "The resolution is not that of the calibration. Send the spectrum unsmoothed, or "
    f"{_RESCAN}.",
    "stray_light": "The whole spectrum is raised or lowered, as by dust or light that leaks in. "
    "Damp rock can look the same, so see that it is dry. Clean the probe's window, seat it on the "
    f"rock and take a new white reference; if the offset stays, {_RESCAN}.",
    "unfamiliar": "The sample is unlike those the model was trained on. Send it to the laboratory, "
    "and calibrate again when it has an assay.",
    "beyond_range": "The value lies beyond the assays that the model was trained on. Send the "
    "sample to the laboratory, and calibrate again when it has an assay.",
    "other_instrument": f"The model doesn't know this instrument. With it, {_RESCAN}.",
    "other_recipe": "The spectrum was processed with other settings than the model's were. Restore "
    "the settings, or reprocess the scans and calibrate again.",
    "gap": "The spectrum has a gap where the model needs it. Measure the sample again.",
    "bad_values": "Some values can't be a measurement. Measure the sample again.",
    "wrong_scale": "The model takes reflectance as a fraction from 0 to 1. Divide percent by 100.",
}


def problem(
    row: Floats, answer: Floats, bands: Indices, wavelengths_nm: Floats | None, signal: str
) -> tuple[str, str] | None:
    """Why a refused row can't be scored at all, as a reason and in words; or None if it can."""
    values = row[bands]
    if (gaps := bands[np.isnan(values)]).size:
        more = f" and {len(gaps) - 1} more bands" if len(gaps) > 1 else ""
        return "gap", (
            f"there is a gap (NaN or no value) at {band_name(wavelengths_nm, gaps[0])}{more}, "
            "which the model needs. Measure the sample again"
        )
    if not np.isfinite(answer).all() or not np.abs(values).max() < LARGEST**0.5:
        return "bad_values", "some values are infinite or too large to be a measurement"
    if signal == "reflectance" and values.max() > PERCENT_MEDIAN:
        median = np.median(values)
        if median > PERCENT_MEDIAN:
            return "wrong_scale", (
                f"the median is {median:.3g}, which looks like percent or counts. The model "
                "takes reflectance as a fraction from 0 to 1, so divide percent by 100"
            )
    return None
