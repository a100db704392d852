"""What a model says about signals. Every grade and label in the service comes from `score`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.domain.measurement import Float32s, ScanFault
from app.domain.recipe import Recipe
from app.domain.result import NO_MODEL, UNUSABLE, Outcome, Status
from app.site import Site
from drivers.scan import Floats
from models.errors import SpectrumError

PPM_PER_PCT = 10_000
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

    def outcomes(self) -> list[Outcome]:
        return list(map(Outcome._make, zip(*self, strict=True)))


def score(site: Site, requests: Sequence[Rows]) -> list[Scores]:
    """Requests that are alike share one call of their model."""
    alike = defaultdict(list)
    for index, (model_id, values, grid, *origin) in enumerate(requests):
        apart = index if len(values) >= _WORTH_OWN_CALL else None
        packed = None if grid is None else grid.tobytes()
        alike[model_id, packed, values.shape[1], apart, *origin].append(index)
    answers = {}
    for indices in alike.values():
        first = requests[indices[0]]
        if len(indices) == 1:
            answers[indices[0]] = _score(site, first)
            continue
        rows = np.concatenate([requests[index].values for index in indices])
        scores, start = _score(site, first._replace(values=rows)), 0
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
    model = site.model(model_id)
    try:
        found = model.predict(request.values, request.wavelengths_nm)
    except SpectrumError as error:
        return _refused(
            model_id, ScanFault("out_of_domain", UNUSABLE, _sentence(str(error))), count
        )
    scores = _alike(Outcome(model_id, "ok"), count)
    scale = PPM_PER_PCT if model.card.copper_unit == "ppm" else 1
    scores.value[:] = (found.value / scale).tolist()
    if model.card.labels:
        scores.label[:] = np.where(found.value >= 0.5, "metal", "rock").tolist()
    else:
        scores.low[:], scores.high[:] = (found.low / scale).tolist(), (found.high / scale).tolist()
    for row in (~found.in_domain).nonzero()[0].tolist():
        scores.status[row], scores.reason[row] = "out_of_domain", "unfamiliar"
        scores.value[row] = scores.low[row] = scores.high[row] = scores.label[row] = None
    for row, problem in found.problems.items():
        scores.reason[row], scores.message[row] = UNUSABLE, _sentence(problem)
    return scores


def _refused(model_id: str, fault: ScanFault, count: int) -> Scores:
    return _alike(
        Outcome(model_id, fault.status, reason=fault.reason, message=fault.message), count
    )


def _alike(outcome: Outcome, count: int) -> Scores:
    return Scores._make([[field] * count for field in outcome])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."
