"""A Postgres server of the tests' own, from the system's binaries."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.app.ports import free_port


def binaries():
    """The folder that holds initdb, or None."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, folder, synced):
        self.synced = synced
        self.folder, self.port = Path(folder), free_port()
        # Postgres refuses to run as root.
        self.user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run(
            "initdb", "-D", "data", "-U", "orelight", "-A", "trust", "-E", "UTF8", "--no-sync"
        )

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        # Recovery would first sync every file, which is slow and matters only after a power cut.
        settings = self.folder / "data" / "postgresql.auto.conf"
        settings.write_text("fsync = off")
        self._run("pg_ctl", "-D", "data", "-o", options, "-l", "log", "-w", "start")
        settings.write_text("" if self.synced else "fsync = off")
        self._run("pg_ctl", "-D", "data", "reload")

    def stop(self):
        """As a crash would: with no checkpoint."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def new_database(self, like=None):
        """Empty, or a copy of the database at the URL `like`."""
        name, server = f"t{uuid.uuid4().hex}", f"postgresql://orelight@127.0.0.1:{self.port}"
        template = like.rpartition("/")[2] if like else "template1"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"

    def drop(self, url):
        name, server = url.rpartition("/")[2], f"postgresql://orelight@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, program, *arguments):
        command = [binaries() / program, *arguments]
        subprocess.run(
            command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def running_postgres(synced=True):
    """Only a power cut or a clock could tell a server that is not `synced` from one that is."""
    with tempfile.TemporaryDirectory(prefix="orelight-postgres-") as folder:
        server = Postgres(folder, synced)
        server.start()
        try:
            yield server
        finally:
            server.stop()
