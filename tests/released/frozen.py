"""Reading what release 0.1.0 stored and answered. See 0.1.0/README.md."""

import json
import tarfile
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("0.1.0")


@cache
def _members():
    with tarfile.open(FOLDER / "frozen.tar.xz") as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


def recorded(name):
    """`answers`, `predictions` or `replays`."""
    return json.loads(_members()[f"{name}.json"])


def model_file(name):
    """`name` is a key of the recorded predictions."""
    return _members()[f"models/{name}.orelight"]


def backup_in(folder):
    (folder / "backup-0.1.0.db").write_bytes(_members()["backup.db"])
    return folder / "backup-0.1.0.db"


def data_folder_at(folder):
    folder.mkdir(exist_ok=True)
    for name in ("orelight.db", "orelight.db.jobs"):
        (folder / name).write_bytes(_members()[f"data/{name}"])
    return folder
