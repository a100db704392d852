"""Where a campaign's series of bags has got to, and which bag is likely to come next."""

import re
from dataclasses import dataclass

from app.acquisition import journal
from app.domain.campaign import Campaign
from app.domain.measurement import Measurement
from app.domain.result import SPOILT
from app.domain.sample import Sample
from app.domain.spelling import fold
from app.store import samples, scanned, search
from app.store.database import Connection

_RECENT = 50
_NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)")


@dataclass(frozen=True)
class Position:
    recent: list[Measurement]
    """Newest first."""
    interrupted: Sample | None
    """A bag whose scan has since been cancelled, or failed."""

    @property
    def last_rock(self) -> Measurement | None:
        return next((each for each in self.recent if each.purpose == "sample"), None)

    @property
    def furthest(self) -> Measurement | None:
        """The newest bag of rock. Scanning an earlier one again does not take the series back."""
        rocks = (each for each in self.recent if each.purpose == "sample")
        return max(rocks, key=lambda each: each.sample_key, default=None)

    @property
    def last_key(self) -> str:
        return self.last_rock.sample_key if self.last_rock else ""


def position(connection: Connection, campaign: Campaign) -> Position:
    ids = scanned.newest_ids(connection, campaign.id, _RECENT)
    interrupted = journal.interrupted(connection, campaign.id, max(ids, default=""))
    return Position(search.by_ids(connection, campaign, ids), interrupted)


def next_id(connection: Connection, campaign: Campaign, at: Position) -> str | None:
    """A bag that got no result is offered again."""
    if at.interrupted:
        return at.interrupted.sample_id
    if at.recent and at.recent[0].result.status in SPOILT and at.recent[0].purpose != "duplicate":
        return at.recent[0].sample_id
    if samples.has_register(connection, campaign.id):
        ahead = samples.first_to_scan(connection, campaign.id, at.last_key)
        return ahead or samples.first_to_scan(connection, campaign.id, "")
    return free_id_after(connection, campaign, at.furthest.sample_id) if at.furthest else None


def free_id_after(connection: Connection, campaign: Campaign, sample_id: str) -> str | None:
    """Quality checks may have taken numbers from the same series."""
    names = [sample_id]
    while len(names) <= _RECENT and (name := following(names[-1])):
        names.append(name)
    taken = {*map(fold, samples.named(connection, campaign.id, names))}
    return next((name for name in names[1:] if fold(name) not in taken), None)


def following(sample_id: str) -> str | None:
    """A-009 is followed by A-010."""
    match = _NUMBERED.fullmatch(sample_id)
    if match is None:
        return None
    start, number, end = match.groups()
    return f"{start}{int(number) + 1:0{len(number)}}{end}"


def steps_between(one: str, other: str) -> int | None:
    """None for ids of different series."""
    a, b = _NUMBERED.fullmatch(fold(one)), _NUMBERED.fullmatch(fold(other))
    return int(b[2]) - int(a[2]) if a and b and a.group(1, 3) == b.group(1, 3) else None
