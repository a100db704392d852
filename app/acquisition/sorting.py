"""Whose each file in a watched folder is: the sample's that is under way, or nobody's."""

import os
from functools import partial
from pathlib import Path

from app.acquisition import file_names
from app.acquisition.notices import Notices
from app.acquisition.presses import Presses
from app.acquisition.state import Run
from app.ingest.averaging import RawScan, raw_scan
from app.ingest.grouping import printable
from app.site import Site
from app.store import scans
from drivers.formats.names import is_panel
from drivers.svc.folder import Arrival


class Sorter:
    def __init__(self, site: Site, presses: Presses, notices: Notices) -> None:
        self._site, self._presses, self._notices = site, presses, notices
        self._received: set[str] = set()
        self._there_at_press: dict[str, set[str]] = {}
        self._collecting: Run | None = None
        self._last_name: str | None = None
        """What the previous sample's files were called."""

    def note_what_is_in(self, path: Path) -> None:
        # Told by a listing, since neither a share's clock nor a copied file's time can be trusted.
        self._there_at_press = {folder: set(names) for folder, _, names in os.walk(path)}

    def receive(self, arrivals: list[Arrival]) -> None:
        singles = self._release()
        for arrival in arrivals:
            if arrival.scan is None:
                self._notices.report(arrival.path, str(arrival.error))
                continue
            self._notices.withdraw([arrival.path])
            reading = raw_scan(printable(arrival.path.name), arrival.data, arrival.scan)
            if run := self._run_that_asked(arrival, reading):
                singles += self._release() + self._collect(run, reading)
            else:
                singles.append(reading)
        self._notices.store_singly(singles)

    def give(self, run: Run, given: dict[str, RawScan]) -> None:
        """Add unasked files, by the ids of their single measurements."""
        self._notices.store_singly(self._release())
        self._notices.forget(given)
        for id_, reading in given.items():
            self._add(run, reading, id_)
        run.total, run.message = max(run.total, len(run.readings)), None
        self._go_on(run)

    def _run_that_asked(self, arrival: Arrival, reading: RawScan) -> Run | None:
        """A file begun before Scan was pressed shows another rock, unless it was written anew."""
        path = str(arrival.path)
        rewritten = path in self._received and not arrival.backlog
        self._received.add(path)
        with self._presses.lock:
            run, there = (
                self._presses.active,
                self._there_at_press.get(str(arrival.path.parent), ()),
            )
        if run is None or is_panel(path):
            return None
        early = arrival.path.name in there and not rewritten
        return run if not early or reading.original.digest in run.files else None

    def _release(self) -> list[RawScan]:
        """The files of a run that failed."""
        run = self._collecting
        if run is None or run.active:
            return []
        self._collecting = None
        self._last_name = file_names.name_of(run.readings[-1]) if run.readings else self._last_name
        if run.phase != "failed":
            return []
        self._notices.reload()
        return list(run.readings)

    def _collect(self, run: Run, reading: RawScan) -> list[RawScan]:
        """Count a file towards a run. Returns those that turn out not to be its own."""
        name, digest, own_id = reading.original.name, reading.original.digest, run.sample.sample_id
        is_held = any(each.original.digest == digest for each in run.readings)
        early: list[RawScan] = []
        if digest in run.files and not is_held:  # From before a restart.
            self._notices.forget([run.files[digest]])
        elif doubt := self._presses.outlasting_outages(partial(self._doubt, run, reading)):
            run.message = f"{name} {doubt}, so it is left out."
            return [] if is_held else [reading]
        elif file_names.shows_they_were_early(reading, run.readings, own_id, self._last_name):
            early = [each for each in run.readings if not run.files[each.original.digest]]
            for each in early:
                run.readings.remove(each)
                del run.files[each.original.digest]
                run.message = f"{each.original.name} is named for another rock, so it is left out."
        elif file_names.is_of_the_next(reading, run.readings, own_id):
            run.message = f"{name} is named unlike this sample's other files, so it is left out."
            return [reading]
        self._add(run, reading, run.files.get(digest))
        self._go_on(run)
        return early

    def _doubt(self, run: Run, reading: RawScan) -> str | None:
        digest = reading.original.digest
        with self._site.read() as connection:
            if digest in run.files or scans.known(connection, run.campaign.id, [digest]):
                return "is a copy of an earlier scan"
            other = file_names.other_sample(connection, run, reading)
        return other and f"is named for sample {other}"

    def _add(self, run: Run, reading: RawScan, single_id: str | None) -> None:
        self._collecting = run
        run.files[reading.original.digest] = single_id
        run.readings.append(reading)

    def _go_on(self, run: Run) -> None:
        if len(run.readings) >= run.total:
            self._presses.save(run, "folder")
        else:
            self._presses.keep(run)
