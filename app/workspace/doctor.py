"""Checks of everything that Orelight needs on this machine."""

import errno
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from app import limits
from app.acquisition.choosing import station_for
from app.calibration import registry
from app.errors import REFUSALS, UnavailableError
from app.jobs import worker
from app.keys import ROLES, Keys
from app.settings import Settings
from app.site import Site
from app.store import schema
from app.workspace import dated_backups
from app.workspace.opening import open_site

LEAST_FREE_MB = 500
LEAST_KEY_LENGTH = 16


class Finding(NamedTuple):
    subject: str
    ok: bool
    text: str


def examine(settings: Settings, host: str, port: int) -> Iterator[Finding]:
    folder = settings.folder(create=False)
    if settings.database_url or folder.exists():
        yield from _examine(settings, host, port)
        return
    # The name may be mistyped, so the checks run in a stand-in on the same disk.
    nearest = next(each for each in folder.parents if each.exists())
    try:
        stand_in = tempfile.TemporaryDirectory(dir=nearest, ignore_cleanup_errors=True)
    except OSError as error:
        yield Finding("disk", False, f"{folder} can't be made: {error.strerror}")
        return
    with stand_in as name:
        for found in _examine(settings.model_copy(update={"data_dir": Path(name)}), host, port):
            is_new = found.subject == "database" and found.ok
            text = f"none yet. `orelight serve` starts one in {name}" if is_new else found.text
            yield found._replace(text=text.replace(name, str(folder)))


def _examine(settings: Settings, host: str, port: int) -> Iterator[Finding]:
    yield _try("disk", partial(_disk, settings))
    yield _try("keys", partial(_keys, settings))
    yield _try("web port", partial(_web_port, host, port))
    try:
        with open_site(settings) as site:
            yield _try("database", partial(_database, site))
            yield _try("models", partial(_models, site))
            yield _try("jobs", partial(worker.examine, site.database))
            yield _try("backups", partial(dated_backups.examine, site))
            yield _try("instrument", partial(_instrument, site))
    except (*REFUSALS, OSError) as error:
        yield Finding("database", False, str(error))


def _try(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except (*REFUSALS, OSError) as error:
        return Finding(subject, False, str(error))


def _disk(settings: Settings) -> str:
    folder = settings.folder()
    tempfile.TemporaryFile(dir=folder).close()
    free_mb = shutil.disk_usage(folder).free // limits.MB
    if free_mb < LEAST_FREE_MB:
        raise UnavailableError(f"Only {free_mb} MB are free in {folder}. Make room.")
    return f"{free_mb:,} MB free in {folder}"


def _keys(settings: Settings) -> str:
    keys = Keys(settings)
    if short := [role for role in ROLES if len(keys.key(role)) < LEAST_KEY_LENGTH]:
        return f"set, but the {' and '.join(short)} key could be guessed: make it longer"
    return "set"


def _web_port(host: str, port: int) -> str:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return f"{host}:{port} is taken. If not by Orelight itself, serve with --port"
    return f"{host}:{port} is free"


def _database(site: Site) -> str:
    with site.read() as connection:
        if faults := schema.damage(connection):
            raise UnavailableError(f"The database is damaged: {faults[0]}. Restore a backup.")
    return f"{site.database.file or site.database.url.set(query={})}, schema {schema.HEAD}"


def _models(site: Site) -> str:
    stored = registry.every(site)
    for model in stored:
        try:
            site.model(model.id)
        except REFUSALS as error:
            raise UnavailableError(f"Model {model.id} ({model.name}): {error}") from error
    return f"all {len(stored)} load and pass their self-checks"


def _instrument(site: Site) -> str:
    return station_for(site).examine()
