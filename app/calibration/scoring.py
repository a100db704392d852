"""What a model says about signals. Every grade and label in the service comes from here."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.domain.campaign import Campaign
from app.domain.measurement import Float32s, Signal
from app.domain.result import NO_MODEL, Outcome, Status
from app.domain.target import Kind
from app.site import Site
from app.store.signals import Block
from drivers.scan import Floats
from models.errors import SpectrumError

PPM_PER_PCT = 10_000
_WORTH_OWN_CALL = 64
"""From this many rows, copying a request beside others costs more than a call saves."""


class Rows(NamedTuple):
    model_id: str | None
    wavelengths_nm: Floats | None
    values: Float32s


class Scores(NamedTuple):
    """Outcomes as columns, with one entry a row."""

    model_id: list[str]
    status: list[Status]
    value: list[float | None]
    low: list[float | None]
    high: list[float | None]
    message: list[str | None]

    def outcomes(self) -> list[Outcome]:
        return list(map(Outcome._make, zip(*self, strict=True)))


def score(site: Site, request: Rows) -> Scores:
    """A row that can't be scored at all is out of domain, and its message names the cause."""
    model_id, wavelengths_nm, rows = request
    if model_id is None:
        return _alike(Outcome(NO_MODEL, "uncalibrated"), len(rows))
    model = site.model(model_id)
    try:
        found = model.predict(rows, wavelengths_nm)
    except SpectrumError as error:
        return _alike(Outcome(model_id, "out_of_domain", message=_sentence(str(error))), len(rows))
    scores = _alike(Outcome(model_id, "ok"), len(rows))
    scale = PPM_PER_PCT if model.card.copper_unit == "ppm" else 1
    scores.value[:] = (found.value / scale).tolist()
    if not model.card.labels:
        scores.low[:], scores.high[:] = (found.low / scale).tolist(), (found.high / scale).tolist()
    for row in (~found.in_domain).nonzero()[0].tolist():
        scores.status[row] = "out_of_domain"
        scores.value[row] = scores.low[row] = scores.high[row] = None
    for row, problem in found.problems.items():
        scores.message[row] = _sentence(problem)
    return scores


def score_together(site: Site, requests: Sequence[Rows]) -> list[Scores]:
    """Like `score` for each request, but with one call for all that share a model and a grid."""
    alike = defaultdict(list)
    for index, (model_id, grid, values) in enumerate(requests):
        apart = index if len(values) >= _WORTH_OWN_CALL else None
        packed = None if grid is None else grid.tobytes()
        alike[model_id, packed, values.shape[1], apart].append(index)
    answers = {}
    for indices in alike.values():
        first = requests[indices[0]]
        if len(indices) == 1:
            answers[indices[0]] = score(site, first)
            continue
        rows = np.concatenate([requests[index].values for index in indices])
        scores, start = score(site, first._replace(values=rows)), 0
        for index in indices:
            stop = start + len(requests[index].values)
            answers[index], start = Scores._make([column[start:stop] for column in scores]), stop
    return [answers[index] for index in range(len(requests))]


def score_signals(site: Site, each: Sequence[tuple[Campaign, Kind, Signal]]) -> list[Outcome]:
    """By each campaign's active model. A verdict on the scans overrules the model."""
    requests = [
        Rows(campaign.model_for(kind), signal.wavelengths_nm, signal.values[None])
        for campaign, kind, signal in each
    ]
    outcomes = (scores.outcomes()[0] for scores in score_together(site, requests))
    return [
        Outcome(said.model_id, signal.status, message=signal.message) if signal.status else said
        for (*_, signal), said in zip(each, outcomes, strict=True)
    ]


def score_block(site: Site, model_id: str, block: Block) -> list[Outcome]:
    if block.status:
        return [Outcome(model_id, block.status, message=block.message)] * len(block.rows)
    return score(site, Rows(model_id, block.wavelengths_nm, block.rows)).outcomes()


def _alike(outcome: Outcome, count: int) -> Scores:
    return Scores._make([[field] * count for field in outcome])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."
