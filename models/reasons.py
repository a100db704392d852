"""Why a model refuses a row: the stable word, and what the user can do about it."""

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
