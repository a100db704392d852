"""Signals that programs send. Calls that arrive together share one model call and one commit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
import orjson

from app.calibration.scoring import Rows, Scores, score_together
from app.domain.campaign import Campaign
from app.domain.measurement import Float32s, Signal
from app.domain.reply import Reply
from app.domain.sample import Sample
from app.domain.target import Kind
from app.errors import InvalidError, OrelightError
from app.ingest.recording import Draft, Scored, score_drafts, store
from app.site import Site
from app.store import replies
from drivers.scan import Floats
from models.model import PERCENT_MEDIAN

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Query:
    campaign: str
    kind: Kind
    wavelengths_nm: Floats | None
    rows: Float32s


@dataclass(frozen=True, eq=False)
class Post(Query):
    sample: Sample
    key: str = ""
    """The idempotency key, if any; `fingerprint` then tells this call from others."""
    fingerprint: str = ""


class Answer(NamedTuple):
    scores: Scores
    simulated: bool


def predict(site: Site, queries: Sequence[Query]) -> list[Answer | OrelightError]:
    campaign = cache(site.campaign)

    def request(query: Query) -> Rows:
        model_id = campaign(query.campaign).model_for(query.kind)
        if model_id is None:
            _refuse_percent(query.rows)
        return Rows(model_id, query.wavelengths_nm, query.rows)

    def answer(query: Query) -> Answer:
        found = next(scores)
        # A program can mend its input and send it again, so a fault is an error, not a status.
        if fault := next(filter(None, found.message), None):
            raise InvalidError(f"Row {found.message.index(fault)}: {fault}")
        return Answer(found, campaign(query.campaign).simulated)

    requests = [_attempt(request, query) for query in queries]
    scores = iter(score_together(site, [each for each in requests if isinstance(each, Rows)]))
    return [
        _attempt(answer, query) if isinstance(each, Rows) else each
        for query, each in zip(queries, requests, strict=True)
    ]


def is_brief(site: Site, queries: Sequence[Query]) -> bool:
    """Whether `predict` takes a few milliseconds at most. A SQLite reader waits for nothing."""
    return site.database.file is not None and sum(len(query.rows) for query in queries) <= 1024


def post(site: Site, posts: Sequence[Post]) -> list[Reply | OrelightError]:
    """Returns once the measurements are on disk. A key used before gets its first reply."""
    answers, accepted = _score(site, posts)
    claims: dict[str, Reply] = {}
    for _, reply in accepted:
        if reply.key:
            claims.setdefault(reply.key, reply)
    fresh: set[str] = set()
    if accepted:
        with site.write() as connection:
            fresh = replies.claim(connection, claims.values())
            store(
                connection,
                [
                    scored
                    for scored, reply in accepted
                    if not reply.key or (reply.key in fresh and claims[reply.key] is reply)
                ],
            )
    known = {key: claims[key] for key in fresh}
    if retried := {each.key for each in posts if each.key} - fresh:
        with site.read() as connection:
            known |= replies.recall(connection, retried)
    return [known.get(each.key, answer) for each, answer in zip(posts, answers, strict=True)]


def _score(
    site: Site, posts: Sequence[Post]
) -> tuple[list[Reply | OrelightError], list[tuple[Scored, Reply]]]:
    campaign = cache(site.campaign)
    drafts = [_attempt(lambda p: _draft(site, campaign(p.campaign), p), each) for each in posts]
    scores = iter(score_drafts(site, [draft for draft in drafts if isinstance(draft, Draft)]))
    answers: list[Reply | OrelightError] = []
    accepted = []
    for each, draft in zip(posts, drafts, strict=True):
        if not isinstance(draft, Draft):
            answers.append(draft)
        elif fault := (scored := next(scores)).outcome.message:
            answers.append(InvalidError(fault))
        else:
            reply = Reply(each.key, each.fingerprint, 201, orjson.dumps(scored.measurement))
            answers.append(reply)
            accepted.append((scored, reply))
    return answers, accepted


def _draft(site: Site, campaign: Campaign, each: Post) -> Draft:
    wavelengths_nm, model_id = each.wavelengths_nm, campaign.model_for(each.kind)
    if model_id is None:
        _refuse_percent(each.rows)
    elif wavelengths_nm is None:
        # Stored with the spectrum, so that a later model with another grid can score it too.
        own = site.model(model_id).wavelengths_nm
        if own is not None and len(own) == each.rows.shape[1]:
            wavelengths_nm = own.astype(np.float64, copy=False)
    return Draft(campaign, each.sample, each.kind, "api", Signal(wavelengths_nm, each.rows[0]))


def _refuse_percent(rows: Float32s) -> None:
    """With no model to say what the signal is, only what can be nothing but percent is refused."""
    known = rows[np.isfinite(rows)]
    if known.size and PERCENT_MEDIAN < (median := np.median(known)) <= 100 * PERCENT_MEDIAN:
        raise InvalidError(
            f"The median is {median:.3g}, which looks like percent. Reflectance is a fraction "
            "from 0 to 1, so divide by 100."
        )


def _attempt(step: Callable[[T], R], each: T) -> R | OrelightError:
    try:
        return step(each)
    except OrelightError as error:
        return error
