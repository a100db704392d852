"""Signals that programs send. Calls that arrive together share one model call and one commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, TypeVar

import numpy as np
import orjson

from app.calibration import grading
from app.calibration.scoring import Rows, Scores, score
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.domain.hold import hold_on_new
from app.domain.measurement import Float32s, Signal
from app.domain.reply import Reply, Retry
from app.domain.result import MENDABLE, UNUSABLE
from app.domain.sample import Sample
from app.domain.spelling import fold
from app.domain.target import MAIN_TARGET, Kind
from app.errors import InvalidError, NotFoundError, OrelightError
from app.ingest import scales
from app.ingest.recording import NewMeasurement, store
from app.site import Site
from app.store import postgres, replies, search
from app.store.claims import serialise
from drivers.scan import Floats
from models.model import PERCENT_MEDIAN

T = TypeVar("T")
R = TypeVar("R")

_NO_KEY = Retry("", "", 201)


@dataclass(frozen=True, eq=False)
class Query:
    campaign: str
    kind: Kind
    wavelengths_nm: Floats | None
    rows: Float32s
    instrument: str | None = None
    analyte: str | None = None
    """By default, the main target of the kind."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Post(Query):
    sample: Sample
    actor: Actor
    condition: str | None = None
    confirmed_label: str | None = None

    @property
    def key(self) -> str:
        return self.actor.retry.key if self.actor.retry else ""


class Answer(NamedTuple):
    scores: Scores
    simulated: bool


def predict(site: Site, queries: Sequence[Query]) -> list[Answer | OrelightError]:
    campaign = cache(site.campaign)

    def request(query: Query) -> Rows:
        own = campaign(query.campaign)
        target = _analyte(own, query.analyte) if query.analyte else MAIN_TARGET[query.kind]
        _check(site, own, [model_id := own.model_of(target)], query)
        return Rows(model_id, query.rows, query.wavelengths_nm, instrument=query.instrument)

    def answer(query: Query) -> Answer:
        found = next(scores)
        # A program can mend its input and send it again, so this is an error, not a status.
        if not MENDABLE.isdisjoint(found.reason):
            row = next(row for row, reason in enumerate(found.reason) if reason in MENDABLE)
            raise InvalidError(f"Row {row}: {found.message[row]}", "unusable_signal")
        holds = campaign(query.campaign).holds if query.kind == "spectrum" else ()
        if holds and (hold := hold_on_new(holds, found.model_id[0])):
            found.reason[:] = [reason or hold.reason for reason in found.reason]
        return Answer(found, campaign(query.campaign).simulated)

    requests = [_attempt(request, query) for query in queries]
    scores = iter(score(site, [each for each in requests if isinstance(each, Rows)]))
    return [
        _attempt(answer, query) if isinstance(each, Rows) else each
        for query, each in zip(queries, requests, strict=True)
    ]


def is_brief(site: Site, queries: Sequence[Query]) -> bool:
    """Whether `predict` takes a few milliseconds at most. A SQLite reader waits for nothing."""
    return site.database.file is not None and sum(len(query.rows) for query in queries) <= 1024


def post(site: Site, posts: Sequence[Post]) -> list[Reply | OrelightError]:
    """Returns once the measurements are on disk. A key used before gets its first reply."""
    answers: dict[Post, Reply | OrelightError] = {}
    with changing(site, Actor("api")) as change:
        postgres.plan_by_key(change.connection)
        used = _recall(change, {each.key for each in posts if each.key})
        # Of posts under one key, the first goes in this round and the others wait for its fate.
        while waiting := [each for each in posts if each not in answers and each.key not in used]:
            firsts = {each.key or each: each for each in reversed(waiting)}
            by_campaign = defaultdict(list)
            for each in reversed(firsts.values()):
                by_campaign[each.campaign].append(each)
            for name, own in sorted(by_campaign.items()):
                answers |= _store(change, name, own)
            used |= {a.key: a for a in answers.values() if isinstance(a, Reply) and a.key}
    return [answers.get(each) or used[each.key] for each in posts]


def _recall(change: Change, keys: set[str]) -> dict[str, Reply]:
    if not keys:
        return {}
    serialise(change.connection, "posts with keys")
    return replies.recall(change.connection, keys)


def _store(change: Change, name: str, posts: list[Post]) -> dict[Post, Reply | OrelightError]:
    campaign = _attempt(change.campaign, name)
    if isinstance(campaign, OrelightError):
        return dict.fromkeys(posts, campaign)
    tried = {each: _attempt(partial(_new, change.site, campaign), each) for each in posts}
    answers: dict[Post, Reply | OrelightError] = {
        each: new for each, new in tried.items() if isinstance(new, OrelightError)
    }
    sound = {each: new for each, new in tried.items() if isinstance(new, NewMeasurement)}
    graded = grading.grade(change.site, campaign, [(n.kind, n.signal) for n in sound.values()])
    accepted = {}
    spectra = (new.scale for new in sound.values() if new.kind == "spectrum")
    scale = scales.in_force(change.connection, campaign, spectra)
    for each, outcomes in zip(sound, graded, strict=True):
        own = sound[each].scale
        outcome = outcomes[_leading(campaign, each.kind)]
        # Labelled returns of another length are how a campaign comes by its own sonar model.
        is_for_training = each.confirmed_label and outcome.reason == UNUSABLE
        if outcome.reason in MENDABLE and not is_for_training:
            answers[each] = InvalidError(outcome.message, "unusable_signal")
        elif each.kind == "spectrum" and scale and own != scale:
            answers[each] = scales.refusal(campaign, scale, own)
        else:
            scale = own if each.kind == "spectrum" else scale
            accepted[each] = outcomes
    new = [sound[each] for each in accepted]
    store(change, campaign, new, list(accepted.values()))
    stored = search.by_ids(change.connection, campaign, [each.id for each in new])
    made = {
        each: Reply(*(each.actor.retry or _NO_KEY), orjson.dumps(measurement))
        for each, measurement in zip(accepted, stored, strict=True)
    }
    replies.claim(change.connection, [reply for reply in made.values() if reply.key])
    return answers | made


def _new(site: Site, campaign: Campaign, each: Post) -> NewMeasurement:
    campaign.require_open()
    _check(site, campaign, campaign.models_for(each.kind).values(), each)
    wavelengths_nm, model_id = each.wavelengths_nm, campaign.model_of(_leading(campaign, each.kind))
    if model_id and wavelengths_nm is None:
        # Stored with the spectrum, so that a later model with another grid can score it too.
        own = site.model(model_id).wavelengths_nm
        if own is not None and len(own) == each.rows.shape[1]:
            wavelengths_nm = own.astype(np.float64, copy=False)
    signal = Signal(wavelengths_nm, each.rows[0], instrument=each.instrument)
    return NewMeasurement(
        each.sample,
        each.kind,
        "api",
        signal,
        condition=each.condition,
        confirmed_label=each.confirmed_label,
        author=each.actor.name,
        scale=scales.of_unlabelled(signal.values, campaign.scale),
    )


def _leading(campaign: Campaign, kind: Kind) -> str:
    """The target whose model says what a signal must look like: the main one, if it has a model."""
    if campaign.model_of(main := MAIN_TARGET[kind]):
        return main
    return next((target for target, model in campaign.models_for(kind).items() if model), main)


def _analyte(campaign: Campaign, asked: str) -> str:
    served = campaign.models_for("spectrum")
    if found := next((target for target in served if fold(target) == fold(asked)), None):
        return found
    raise NotFoundError(
        f"Campaign {campaign.name!r} has no model of {asked!r}. Its analytes are "
        f"{', '.join(served)}. Calibrate and activate one first.",
        "no_such_target",
    )


def _check(site: Site, campaign: Campaign, model_ids: Iterable[str | None], query: Query) -> None:
    """A damaged model fails here, for this call alone and not for its batch."""
    loaded = [site.model(model_id) for model_id in model_ids if model_id]
    if not loaded and campaign.scale != "absorbance":
        _refuse_percent(query.rows)


def _refuse_percent(rows: Float32s) -> None:
    """With no model to say what the signal is, only what can be nothing but percent is refused."""
    known = rows[np.isfinite(rows)]
    if known.size and PERCENT_MEDIAN < (median := np.median(known)) <= 100 * PERCENT_MEDIAN:
        raise InvalidError(
            f"The median is {median:.3g}, which looks like percent. Reflectance is a fraction "
            "from 0 to 1, so divide by 100.",
            "unusable_signal",
        )


def _attempt(step: Callable[[T], R], each: T) -> R | OrelightError:
    try:
        return step(each)
    except OrelightError as error:
        return error
