from datetime import UTC, datetime, timedelta

import pytest

from app.domain.events import CLI
from app.errors import InvalidError, UnavailableError
from app.workspace import dated_backups


def test_a_backup_is_due_each_hour_with_news_and_a_missing_drive_is_said(pits, tmp_path):
    pit, drive, now = pits.new(), tmp_path / "usb", datetime.now(UTC)
    site = pit.site
    assert not dated_backups.is_due(site, now)
    with pytest.raises(InvalidError, match="Make the folder first"):
        dated_backups.choose(site, drive, CLI)
    drive.mkdir()
    dated_backups.choose(site, drive, CLI)
    assert dated_backups.is_due(site, now)
    first = dated_backups.make(site, then := now - timedelta(hours=3, minutes=5))
    assert dated_backups.examine(site).endswith("The last was made 3 hours ago")
    assert not dated_backups.is_due(site, now)
    pit.scan("A")
    assert not dated_backups.is_due(site, then + timedelta(minutes=59))
    assert dated_backups.is_due(site, now) and dated_backups.is_due(site, now - timedelta(days=900))

    drive.rename(tmp_path / "unplugged")
    assert not dated_backups.is_due(site, now)
    with pytest.raises(UnavailableError, match=r"usb is missing.*3 hours ago"):
        dated_backups.examine(site)
    assert not drive.exists()
    (tmp_path / "unplugged").rename(drive)
    assert dated_backups.status(pits.new(backup=first).site).same_disk


def test_with_no_folder_chosen_a_few_are_kept_in_the_data_folder(pits, monkeypatch):
    pit, now = pits.new(), datetime.now(UTC)
    site = pit.site
    pit.scan("A")
    assert dated_backups.is_due(site, now)
    made = [dated_backups.make(site, now - timedelta(days=days)) for days in (4, 3, 2, 1)]
    assert sorted((site.settings.folder() / "backups").iterdir()) == made[1:]
    assert dated_backups.age(site.settings) == "1 day ago, same disk"

    monkeypatch.setattr(dated_backups, "_LEFT_FREE_BYTES", 2**60)
    with pytest.raises(UnavailableError, match="nearly full"):
        dated_backups.make(site)
    dated_backups.choose(site, None, CLI)
    assert not dated_backups.is_due(site, now) and not dated_backups.status(site).folder


def test_old_backups_are_thinned_out_and_no_other_file_is_touched(pits, tmp_path):
    site, drive = pits.new().site, tmp_path / "usb"
    drive.mkdir()
    dated_backups.choose(site, drive, CLI)
    noon = datetime(2026, 9, 30, 12).astimezone()
    prefix = dated_backups.make(site, noon).name.removesuffix("-20260930-120000.backup")
    for hours in range(12, 300 * 24, 12):
        (drive / f"{prefix}-{noon - timedelta(hours=hours):%Y%m%d-%H%M%S}.backup").touch()
    others = {"orelight-other-laptop-20200101-000000.backup", f"{prefix}-mine.backup"}
    for name in others:
        (drive / name).touch()

    dated_backups.make(site, noon + timedelta(hours=1))
    days = [*(f"09{day}" for day in range(24, 31)), "0831", "0731", "0630", "0531", "0430"]
    stamps = [*(f"{day}-12" for day in days), "0930-00", "0930-13"]
    assert {file.name for file in drive.iterdir()} == others | {
        f"{prefix}-2026{stamp}0000.backup" for stamp in stamps
    }
