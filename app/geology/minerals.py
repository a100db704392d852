"""Giving every spectrum its minerals.

Files and scans get theirs in the transaction that stores them. A POST doesn't wait for that, so
posted spectra, like those of an older release, are caught up with later. Until then, whatever
reads one works its minerals out on the spot, and so nobody sees the difference.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from operator import attrgetter

import numpy as np

from app.domain.campaign import Campaign
from app.domain.filters import Filters
from app.domain.measurement import Float32s, Measurement, Signal
from app.errors import UnavailableError
from app.geology import library
from app.runs import in_runs
from app.site import Site
from app.store import campaigns, minerals, signals
from app.store.database import Connection
from app.store.results import Revision
from app.store.signals import SignalBlock
from models.errors import SpectrumError
from models.minerals.identify import COLUMNS, Identification, identify, version
from models.minerals.library import Library

ROWS_PER_STEP = 500
QUIET_S = 3.0
"""Catching up waits until nothing has been stored for this long, so that it slows no POST."""

HEADINGS = tuple(f"mineral_{name}" if name in ("status", "note") else name for name in COLUMNS)
_CELLS: Callable[[Identification], Sequence[object]] = attrgetter(*COLUMNS)

Found = dict[Revision, Identification]


def keep(connection: Connection, campaign: Campaign, new: Mapping[Revision, Signal]) -> None:
    """Work out and store the minerals of new revisions."""
    if not new:
        return
    alike, known = defaultdict(list), library.present(connection)
    for revision, signal in new.items():
        grid = None if signal.wavelengths_nm is None else signal.wavelengths_nm.tobytes()
        alike[grid, len(signal.values), signal.fault].append(revision)
    found: Found = {}
    for revisions in alike.values():
        rows = np.stack([new[each].values for each in revisions])
        found.update(zip(revisions, _named(campaign, new[revisions[0]], rows, known), strict=True))
    put(connection, version(known), found)


def work_out(connection: Connection, campaign: Campaign, ids: Sequence[str]) -> tuple[str, Found]:
    """The method's version, and what it says of these stored spectra. Stores nothing."""
    known, found = library.present(connection), Found()
    for block in signals.blocks(connection, ids):
        found.update(zip(block.revisions, _named(campaign, block, block.rows, known), strict=True))
    return version(known), found


def put(connection: Connection, method: str, found: Found) -> None:
    minerals.forget(connection, [id_ for id_, _ in found])
    minerals.add(connection, method, found)


def by_id(
    connection: Connection, campaign: Campaign, ids: Sequence[str]
) -> dict[str, Identification]:
    """For spectra that have none stored yet."""
    found = work_out(connection, campaign, ids)[1] if ids else {}
    return {id_: each for (id_, _), each in found.items()}


def completed(
    connection: Connection, campaign: Campaign, measurements: Iterable[Measurement]
) -> Iterator[Measurement]:
    """The same measurements, with minerals on every spectrum."""
    for run in in_runs(measurements, ROWS_PER_STEP):
        lacking = [each.id for each in run if each.kind == "spectrum" and not each.minerals]
        found = by_id(connection, campaign, lacking)
        yield from (replace(e, minerals=found[e.id]) if e.id in found else e for e in run)


def cells(found: Identification | None) -> Sequence[object]:
    """Under `HEADINGS`."""
    return _CELLS(found) if found else (None,) * len(HEADINGS)


def cells_of(
    connection: Connection, campaign: Campaign, measurements: Iterable[Measurement]
) -> Iterator[Sequence[object]]:
    return (cells(each.minerals) for each in completed(connection, campaign, measurements))


def before_filtering(site: Site, filters: Filters) -> None:
    """The database can filter only by what it has stored."""
    if filters.by_minerals:
        for _ in catch_up(site, site.campaign(filters.campaign)):
            pass


def catch_up(site: Site, campaign: Campaign) -> Iterator[None]:
    """Store the minerals that are lacking, with a pause after each step."""
    after_id = ""
    while True:
        with site.read() as connection:
            if not (ids := minerals.lacking(connection, campaign.id, after_id, ROWS_PER_STEP)):
                return
            method, found = work_out(connection, campaign, ids)
        with site.write() as connection:
            put(connection, method, found)
        after_id = ids[-1]
        yield


@contextmanager
def keeping_up(site: Site) -> Iterator[None]:
    """Catch up in the background, at the start and after each burst of posts."""
    stop = threading.Event()

    def newest() -> str | None:
        with site.read() as connection:
            return minerals.newest_measurement(connection)

    def all_done_before_more_than(seen: str | None) -> bool:
        with site.read() as connection:
            every = campaigns.every(connection)
        steps = (step for campaign in every for step in catch_up(site, campaign))
        return not any(stop.is_set() or newest() != seen for _ in steps)

    def watch() -> None:
        seen = done = None
        while not stop.wait(QUIET_S):
            with suppress(UnavailableError):  # The worker reports a database that is down.
                before, seen = seen, newest()
                if before == seen != done and all_done_before_more_than(seen):
                    done = seen

    thread = threading.Thread(target=watch, name="minerals", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=1)


def _named(
    campaign: Campaign, like: Signal | SignalBlock, rows: Float32s, known: Library
) -> list[Identification]:
    if not (why := library.unfit(campaign, like)):
        assert like.wavelengths_nm is not None
        try:
            return identify(like.wavelengths_nm, rows, known)
        except SpectrumError as error:
            why = f"Its bands can't be placed: {error}."
    return [Identification("unidentified", note=why)] * len(rows)
