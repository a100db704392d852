"""Long work is stopped at one place after another, and must leave nothing half done."""

import gc
import io
from itertools import count

import pytest

from app import progress
from app.domain.filters import Filters
from app.ingest import importing
from app.reporting import exports
from app.store import copying
from app.workspace import backups


class CancelledAt(progress.Work):
    def __init__(self, place):
        super().__init__()
        self._places_left = place

    def stop_if_cancelled(self):
        self._places_left -= 1
        if self._places_left < 0:
            self.cancel()
        super().stop_if_cancelled()


def cancellations(action):
    """Each message, from ever later tries, until one ends although it was asked to stop."""
    for place in (int(1.7**n) - 1 for n in count(1)):
        try:
            with CancelledAt(place).watched():
                action()
            return
        except progress.Cancelled as stop:
            yield str(stop)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_cancelled_work_changes_nothing_and_leaves_no_file(database, pits, request, monkeypatch):
    monkeypatch.setattr(copying, "_PAGES_AT_ONCE", 4)
    other = pits.new()
    other.scan("theirs")
    file = other.backup()
    pit = pits.new(request.getfixturevalue("postgres") if database == "postgres" else None)
    pit.scan("ours")
    for action in (
        lambda: pit.assay("ours", 1.5),
        lambda: pit.collar("DH1", 100),
        lambda: pit.merge(file),
        lambda: backups.restore(pit.site.settings, file, replace=True),
    ):
        before, stops = pit.everything(), 0
        for message in cancellations(action):
            stops += 1
            assert (message, pit.everything()) == ("Cancelled. Nothing was changed.", before)
            assert not list(pits.folder.rglob("orelight-unfinished-*"))
        assert stops > 2 and pit.everything() != before


def test_a_cancelled_backup_leaves_no_file_and_no_open_cursor(pits, caplog, monkeypatch):
    pit, file = pits.new(), pits.folder / "new.backup"
    seen = [file.exists() for _ in cancellations(lambda: backups.back_up(pit.site.settings, file))]
    assert seen and not any(seen) and file.exists()

    def interrupt(_target, _table, batches):
        for _ in batches:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(copying, "load", interrupt)
        backups.back_up(pit.site.settings, file.with_name("other.backup"))
    gc.collect()
    assert not [each for each in caplog.records if each.levelname == "ERROR"]


def test_a_cancelled_import_says_if_part_is_stored_and_can_be_finished(pits, monkeypatch):
    monkeypatch.setattr(importing, "_BYTES_PER_COMMIT", 1)
    pit, names = pits.new(), ["F_1", "F_2", "F_3"]
    said = {
        (bool(pit.measurements()), "imported so far stays" in message)
        for message in cancellations(lambda: pit.load(*names))
    }
    assert (True, True) in said and (False, False) in said and (False, True) not in said
    assert sorted(each.sample_id for each in pit.measurements()) == names


def test_an_export_tells_its_total(pits):
    pit, work = pits.new(), progress.Work()
    pit.scan("A"), pit.scan("B")
    with work.watched():
        exports.export(pit.site, Filters(), "csv", io.BytesIO())
    assert work.progress.total == 2
