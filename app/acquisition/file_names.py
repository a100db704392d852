"""What the names of a watched folder's files say about whose they are."""

import re
from collections.abc import Sequence

from app.acquisition.state import Run
from app.domain.spelling import fold
from app.ingest.averaging import RawScan
from app.store import samples, scanned
from app.store.database import Connection
from drivers.formats.names import sample_name

# SVC's program can name each file by its minute, which changes in the middle of a sample.
_MINUTE = re.compile(r"\d{6}_\d{4}$")


def name_of(reading: RawScan) -> str:
    return fold(_MINUTE.sub("", sample_name(reading.original.name)))


def other_sample(connection: Connection, run: Run, reading: RawScan) -> str | None:
    """The planned or scanned sample that the file is named for, if that is not the run's own."""
    name = name_of(reading)
    if name in {fold(run.sample.sample_id), fold(run.sample.qc_of or "")}:
        return None
    named = samples.named(connection, run.campaign.id, [name])
    for each in (each for own in named.values() for each in own):
        if each.registered or scanned.count_asked_for(connection, each.id):
            return each.name
    return None


def shows_they_were_early(
    reading: RawScan, held: Sequence[RawScan], own_id: str, name_before: str | None
) -> bool:
    """Whether this file is the sample's first, and those held are left over from another."""
    names, name = {*map(name_of, held)}, name_of(reading)
    if not names or names & {name, fold(own_id)}:
        return False
    return name == fold(own_id) or names == {name_before}


def is_of_the_next(reading: RawScan, held: Sequence[RawScan], own_id: str) -> bool:
    """A new name means a new rock, unless the names never repeat and so tell nothing."""
    names = {*map(name_of, held)}
    telling = names == {fold(own_id)} or len(names) < len(held)
    return telling and name_of(reading) not in names
