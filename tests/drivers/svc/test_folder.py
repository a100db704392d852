import os
import shutil
import threading
from datetime import timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from drivers.svc.changes import Stamp
from drivers.svc.folder import WatchedFolder
from tests.drivers.files import NOON, asd_bytes, sig_bytes


def scan_at(second, **options):
    return sig_bytes(taken_at=NOON + timedelta(seconds=second), seed=second, **options)


class Watch:
    """A watched folder that has had its first look, and runs only while a test waits on it."""

    def __init__(self, path, hold_s=60, give_up_s=60):
        self.folder = WatchedFolder(path, hold_s, give_up_s)
        self.stop = threading.Event()
        self.batches = self.folder.arrivals(self.stop)
        self.first = next(self.batches)

    def take(self, count):
        found, self.first = self.first, []
        for _ in range(50):
            if len(found) >= count:
                break
            found += next(self.batches)
        assert len(found) == count
        return found

    def names(self, count):
        return [arrival.path.name for arrival in self.take(count)]

    def is_quiet(self):
        return not self.first and not any(islice(self.batches, 2))


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_files_already_there_come_first_as_backlog_and_each_comes_once(tmp_path):
    (tmp_path / "old.sig").write_bytes(scan_at(1))
    watch = Watch(tmp_path)
    assert [(one.path.name, one.backlog) for one in watch.take(1)] == [("old.sig", True)]
    (tmp_path / "pit" / "bench").mkdir(parents=True)
    (tmp_path / "pit" / "bench" / "new.ASD").write_bytes(asd_bytes())
    [new] = watch.take(1)
    assert (new.data, new.scan.taken_at, new.error, new.backlog) == (asd_bytes(), NOON, None, False)
    assert watch.is_quiet()
    watch.stop.set()
    assert list(watch.batches) == []


def test_files_that_come_together_are_ordered_by_their_own_time_then_by_name(tmp_path):
    watch = Watch(tmp_path)
    for name, second in [("a.sig", 9), ("s10.sig", 5), ("s9.sig", 5), ("z.sig", 1)]:
        (tmp_path / name).write_bytes(scan_at(second))
    assert watch.names(4) == ["z.sig", "s9.sig", "s10.sig", "a.sig"]


def test_photographs_notes_and_hidden_files_are_ignored(tmp_path):
    watch = Watch(tmp_path, hold_s=0, give_up_s=0)
    for folder in (".Trash", "#recycle", "folder.sig"):
        (tmp_path / folder).mkdir()
    for name in (
        "a.sig.jpg",
        "notes.txt",
        "._a.sig",
        "a.sig.tmp",
        ".Trash/a.sig",
        "#recycle/a.sig",
    ):
        (tmp_path / name).write_bytes(scan_at(1))
    assert watch.is_quiet()
    (tmp_path / "a.sig.tmp").rename(tmp_path / "a.sig")
    assert watch.names(1) == ["a.sig"]


@pytest.mark.parametrize("written", [0, 300, 20_000, -1])
def test_a_stalled_file_is_waited_for_and_keeps_its_place(tmp_path, written):
    watch, data = Watch(tmp_path), scan_at(1)
    (tmp_path / "a.sig").write_bytes(data[:written])
    (tmp_path / "b.sig").write_bytes(scan_at(2))
    assert watch.is_quiet()
    append(tmp_path / "a.sig", data[written:])
    assert [one.data for one in watch.take(2)] == [data, scan_at(2)]


def test_a_file_that_stalls_on_a_line_end_near_its_last_row_is_waited_for(tmp_path):
    wavelengths_nm = np.arange(350.0, 2503.0)
    first, second = (scan_at(n, wavelengths_nm=wavelengths_nm) for n in (1, 2))
    (tmp_path / "a.sig").write_bytes(first)
    watch = Watch(tmp_path)
    watch.take(1)
    cut = second.rindex(b"2502.0 ")
    (tmp_path / "b.sig").write_bytes(second[:cut])
    assert watch.is_quiet()
    append(tmp_path / "b.sig", second[cut:])
    assert watch.take(1)[0].data == second


def test_after_a_long_stall_later_files_go_ahead(tmp_path):
    watch, data = Watch(tmp_path, hold_s=0.2), scan_at(1)
    (tmp_path / "a.sig").write_bytes(data[:5000])
    (tmp_path / "b.sig").write_bytes(scan_at(2))
    assert watch.names(1) == ["b.sig"]
    append(tmp_path / "a.sig", data[5000:])
    assert watch.take(1)[0].data == data


def test_a_file_that_stays_unreadable_is_reported_once_and_read_when_completed(tmp_path):
    watch, data = Watch(tmp_path, give_up_s=0.2), scan_at(1)
    (tmp_path / "a.sig").write_bytes(data[:5000])
    [broken] = watch.take(1)
    assert broken.scan is None
    assert "a.sig" in broken.error
    assert watch.is_quiet()
    append(tmp_path / "a.sig", data[5000:])
    assert watch.take(1)[0].scan is not None


def test_old_bad_files_are_reported_without_a_wait(tmp_path):
    files = {"empty.sig": b"", "huge.sig": bytes(3 << 20), "table.001": b"id,400,500\nA,.1,.2\n"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        os.utime(tmp_path / name, (1e9, 1e9))
    first = Watch(tmp_path).take(3)
    assert [one.path.name for one in first] == list(files)
    assert all(one.path.name in one.error for one in first)


def test_a_locked_file_is_reported_and_read_once_the_lock_lifts(tmp_path, monkeypatch):
    def locked(path):
        raise PermissionError(13, "Permission denied")

    watch = Watch(tmp_path, hold_s=0.1, give_up_s=0.1)
    (tmp_path / "a.sig").write_bytes(scan_at(1))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", locked)
        assert "Permission denied" in watch.take(1)[0].error
        assert watch.is_quiet()
    assert watch.take(1)[0].data == scan_at(1)


def test_a_rewritten_file_comes_again_but_a_touched_one_does_not(tmp_path):
    path = tmp_path / "a.sig"
    path.write_bytes(scan_at(1))
    watch = Watch(tmp_path)
    watch.take(1)
    path.write_bytes(scan_at(1) + b"\r\n")
    assert watch.is_quiet()
    path.write_bytes(scan_at(2))
    assert [(one.data, one.backlog) for one in watch.take(1)] == [(scan_at(2), False)]


def test_a_half_written_file_that_is_deleted_holds_nothing_up(tmp_path):
    watch = Watch(tmp_path)
    (tmp_path / "day").mkdir()
    (tmp_path / "day" / "a.sig").write_bytes(b"/***")
    assert next(watch.batches) == []
    shutil.rmtree(tmp_path / "day")
    (tmp_path / "b.sig").write_bytes(scan_at(2))
    assert watch.names(1) == ["b.sig"]


def test_a_share_that_drops_is_a_problem_until_it_returns(tmp_path):
    share, away = tmp_path / "share", tmp_path / "away"
    watch = Watch(share)
    assert str(share) in watch.folder.problem
    away.mkdir()
    (away / "a.sig").write_bytes(scan_at(1))
    away.rename(share)
    assert watch.names(1) == ["a.sig"]
    assert watch.folder.problem is None

    share.rename(away)
    assert next(watch.batches) == []
    assert watch.folder.problem
    (away / "b.sig").write_bytes(scan_at(2))
    away.rename(share)
    assert [(one.path.name, one.backlog) for one in watch.take(1)] == [("b.sig", True)]
    (share / "c.sig").write_bytes(scan_at(3))
    assert [(one.path.name, one.backlog) for one in watch.take(1)] == [("c.sig", False)]


def test_an_empty_mount_point_left_behind_is_a_problem(tmp_path, monkeypatch):
    real_stat = Path.stat

    def on_another_disk(path, **options):
        mode, inode, device, *rest = real_stat(path, **options)
        return os.stat_result((mode, inode, device + 1, *rest))

    watch = Watch(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", on_another_disk)
        next(watch.batches)
    assert "not mounted" in watch.folder.problem


def test_new_files_are_found_on_a_share_whose_stamps_never_move(tmp_path, monkeypatch):
    monkeypatch.setattr(Stamp, "of", lambda status: Stamp(0, 0, 1))
    watch, data = Watch(tmp_path), scan_at(1)
    (tmp_path / "a.sig").write_bytes(data[:5000])
    assert watch.is_quiet()
    append(tmp_path / "a.sig", data[5000:])
    assert watch.take(1)[0].data == data


def test_a_big_backlog_comes_in_bounded_batches(tmp_path):
    data = asd_bytes()
    for number in range(450):
        (tmp_path / f"{number}.asd").write_bytes(data)
    watch = Watch(tmp_path)
    batches = [watch.first]
    while sum(map(len, batches)) < 450 and len(batches) < 100:
        batches.append(next(watch.batches))
    assert max(map(len, batches)) <= 200
    assert [one.path.stem for batch in batches for one in batch] == list(map(str, range(450)))


def test_real_scans_copied_in_backwards_arrive_in_the_order_taken(tmp_path, reference_data):
    files = sorted((reference_data / "instrument-files" / "sig").glob("bnl__*[0-9].sig"))
    watch = Watch(tmp_path)
    for file in reversed(files):
        shutil.copyfile(file, tmp_path / file.name)
    times = [one.scan.taken_at for one in watch.take(16)]
    assert times == sorted(times)
