"""Reading what release 0.1.0 stored and answered. See 0.1.0/README.md."""

import json
import tarfile
from contextlib import closing
from functools import cache
from pathlib import Path

from app.store import copying, schema
from app.store.database import Database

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


def install(env, folder):
    """The released database, not yet upgraded, where `env` says. `folder` is for working in."""
    if url := env.get("ORELIGHT_DATABASE_URL"):
        file = data_folder_at(folder / "released") / "orelight.db"
        with closing(Database(file)) as released, closing(Database(url)) as database:
            schema.migrate(database, to="0001")
            with released.snapshot() as source, database.write() as target:
                copying.replace_all(source, target)
    else:
        data_folder_at(Path(env["ORELIGHT_DATA_DIR"]))
