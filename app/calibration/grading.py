"""Giving signals the results of a campaign's models."""

from collections.abc import Iterator, Mapping, Sequence

from app.calibration.scoring import Rows, score
from app.domain.campaign import Campaign
from app.domain.measurement import Float32s, Signal
from app.domain.result import Outcome
from app.domain.target import Kind, kind_of
from app.site import Site
from app.store import results
from app.store.database import Connection
from app.store.results import Revision
from app.store.signals import SignalBlock

Outcomes = dict[str, Outcome]
"""One signal's, by target."""


def grade(site: Site, campaign: Campaign, each: Sequence[tuple[Kind, Signal]]) -> list[Outcomes]:
    """By the active model of every target."""
    models = {kind: campaign.models_for(kind) for kind in {kind for kind, _ in each}}
    requests = [
        _rows(model_id, signal.values[None], [signal.repeats], signal)
        for kind, signal in each
        for model_id in models[kind].values()
    ]
    scores = iter(score(site, requests))
    return [{target: next(scores).outcomes()[0] for target in models[kind]} for kind, _ in each]


def grade_blocks(
    site: Site, models: Mapping[str, str], blocks: Sequence[SignalBlock]
) -> Iterator[tuple[str, list[tuple[Revision, Outcome]]]]:
    """For each target of `models`, what its model says of the stored signals of its kind."""
    for target, model_id in models.items():
        own = [block for block in blocks if block.kind == kind_of(target)]
        found: list[tuple[Revision, Outcome]] = []
        requests = [_rows(model_id, block.rows, block.repeats, block) for block in own]
        for block, scores in zip(own, score(site, requests), strict=True):
            found += zip(block.revisions, scores.outcomes(), strict=True)
        yield target, found


def show(connection: Connection, revisions: Sequence[Revision], graded: Sequence[Outcomes]) -> None:
    """Store the outcomes of measurements that have none on show."""
    pairs = list(zip(revisions, graded, strict=True))
    for target in sorted({target for outcomes in graded for target in outcomes}):
        results.show(
            connection, target, ((key, own[target]) for key, own in pairs if target in own)
        )


def _rows(
    model_id: str | None,
    values: Float32s,
    repeats: Sequence[Float32s | None],
    like: Signal | SignalBlock,
) -> Rows:
    repeats = repeats if any(own is not None for own in repeats) else ()
    origin = (like.fault, like.instrument, like.recipe)
    return Rows(model_id, values, like.wavelengths_nm, *origin, repeats)
