"""What a model says about signals. Every grade and label in the service comes from `score`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.calibration.labels import called
from app.calibration.repeats import agreement
from app.domain.assay import PER_PCT
from app.domain.measurement import Float32s, ScanFault
from app.domain.recipe import Recipe, recipe_id
from app.domain.result import NO_MODEL, TWO_ROCKS, UNUSABLE, Outcome, Status
from app.site import Site
from drivers.scan import Floats
from models.errors import SpectrumError
from models.model import Model, Prediction, are_rock_and_metal

_WORTH_OWN_CALL = 64
"""From this many rows, copying a request beside others costs more than a call saves."""


class Rows(NamedTuple):
    """Signals to score, which are alike in all but their numbers."""

    model_id: str | None
    values: Float32s
    wavelengths_nm: Floats | None
    fault: ScanFault | None = None
    instrument: str | None = None
    recipe: Recipe | None = None
    repeats: Sequence[Float32s | None] = ()
    """The single scans of each row, or nothing if no row has any."""


class Scores(NamedTuple):
    """Outcomes as columns, with one entry a row."""

    model_id: list[str]
    status: list[Status]
    value: list[float | None]
    low: list[float | None]
    high: list[float | None]
    label: list[str | None]
    reason: list[str | None]
    message: list[str | None]
    probability: list[float | None]

    def outcomes(self) -> list[Outcome]:
        return list(map(Outcome._make, zip(*self, strict=True)))


def score(site: Site, requests: Sequence[Rows]) -> list[Scores]:
    """Requests that are alike share one call of their model."""
    alike = defaultdict(list)
    for index, (model_id, values, grid, *origin, repeats) in enumerate(requests):
        apart = index if len(values) >= _WORTH_OWN_CALL else None
        packed = None if grid is None else grid.tobytes()
        alike[model_id, packed, values.shape[1], apart, bool(repeats), *origin].append(index)
    answers = {}
    for indices in alike.values():
        first = requests[indices[0]]
        if len(indices) == 1:
            answers[indices[0]] = _score(site, first)
            continue
        rows = np.concatenate([requests[index].values for index in indices])
        repeats = [own for index in indices for own in requests[index].repeats]
        scores, start = _score(site, first._replace(values=rows, repeats=repeats)), 0
        for index in indices:
            stop = start + len(requests[index].values)
            answers[index], start = Scores._make([column[start:stop] for column in scores]), stop
    return [answers[index] for index in range(len(requests))]


def _score(site: Site, request: Rows) -> Scores:
    """A fault of the scans overrules the model."""
    model_id, count = request.model_id or NO_MODEL, len(request.values)
    if fault := request.fault:
        return _refused(model_id, fault, count)
    if model_id == NO_MODEL:
        return _refused(model_id, ScanFault("uncalibrated", "no_model", None), count)
    model, grid = site.model(model_id), request.wavelengths_nm
    recipe = recipe_id(request.recipe) if request.recipe else None
    try:
        spread, two_rocks = None, list[int]()
        if request.repeats and not model.card.refuses(request.instrument, recipe):
            spread, two_rocks = agreement(model, request.repeats, grid)
        found = model.predict(
            request.values, grid, instrument=request.instrument, recipe=recipe, spread=spread
        )
    except SpectrumError as error:
        return _refused(
            model_id, ScanFault("out_of_domain", UNUSABLE, _sentence(str(error))), count
        )
    scores = _answers(model_id, model, found)
    for row, reason in found.reasons.items():
        _withhold(scores, row, "out_of_domain", reason)
    for row, problem in found.problems.items():
        scores.message[row] = _sentence(problem)
    for row in two_rocks:
        _withhold(scores, row, "bad_scan", TWO_ROCKS)
    return scores


def per_pct(model: Model) -> int:
    """How many of the model's units make one percent."""
    return PER_PCT[model.card.unit or "pct"]


def _answers(model_id: str, model: Model, found: Prediction) -> Scores:
    scores, labels = _alike(Outcome(model_id, "ok"), len(found.value)), model.card.labels
    if found.probability is None:
        scale = per_pct(model)
        scores.value[:] = (found.value / scale).tolist()
        scores.low[:], scores.high[:] = (found.low / scale).tolist(), (found.high / scale).tolist()
    elif are_rock_and_metal(labels):
        scores.label[:] = map(dict(zip(labels, called(labels), strict=True)).get, found.labels)
        scores.value[:] = found.value.tolist()
    else:
        scores.label[:], scores.probability[:] = found.labels, found.probability.tolist()
    return scores


def _withhold(scores: Scores, row: int, status: Status, reason: str) -> None:
    scores.status[row], scores.reason[row] = status, reason
    scores.value[row] = scores.low[row] = scores.high[row] = None
    scores.label[row] = scores.probability[row] = None


def _refused(model_id: str, fault: ScanFault, count: int) -> Scores:
    return _alike(
        Outcome(model_id, fault.status, reason=fault.reason, message=fault.message), count
    )


def _alike(outcome: Outcome, count: int) -> Scores:
    return Scores._make([[field] * count for field in outcome])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."
