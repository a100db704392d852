"""Running Orelight for a test: in this process, or as a user would."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn

from app.service import create_app
from app.settings import Settings
from app.workspace.opening import open_site
from tests.app.forking import run_forked
from tests.app.ports import free_port

ADMIN_KEY = "test-admin-key-0123456789"
OPERATOR_KEY = "test-operator-key-0123456789"
PROGRAM = str(Path(sys.executable).with_name("orelight"))


def environment(data_dir, database_url=None, **more):
    """ORELIGHT_* variables. `more` is keyed by setting, such as instrument="folder:..."."""
    values = {"data_dir": data_dir, "database_url": database_url}
    values |= {"admin_key": ADMIN_KEY, "operator_key": OPERATOR_KEY} | more
    return {f"ORELIGHT_{name.upper()}": str(value) for name, value in values.items() if value}


def settings_of(env):
    blank = dict.fromkeys(("database_url", "admin_key", "operator_key", "serial_profile"))
    given = {name.removeprefix("ORELIGHT_").lower(): value for name, value in env.items()}
    return Settings(**blank | {"instrument": "simulator"} | given)


def client(url, key=ADMIN_KEY):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)


def problem(reply, status, code):
    """The problem document, once it is seen to have this status and code."""
    assert reply.headers["content-type"] == "application/problem+json", reply.text
    found = reply.json()
    assert (reply.status_code, found["status"], found["code"]) == (status, status, code), found
    return found


def wait_for(condition, timeout_s=60):
    until_s = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < until_s, "timed out"
        time.sleep(0.02)
    return found


def follow(api, url):
    """The job or acquisition at `url`, once it has ended."""

    def ended():
        found = api.get(url).json()
        return found.get("state") in ("done", "failed", "cancelled") and found

    return wait_for(ended)


def run_job(api, path, **body):
    started = api.post(f"/api/v1/admin/{path}", json=body)
    assert started.status_code == 202, started.text
    return follow(api, f"/api/v1/admin/jobs/{started.json()['id']}")


@contextmanager
def serving(env, station=None):
    """A server in a thread; yields an admin's client, whose `app` is the application.

    `station` makes a station from the site. DBOS allows jobs in one such server at a time.
    """
    with open_site(settings_of(env)) as site:
        app = create_app(site, station and station(site))
        server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None, ws="none"))
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            wait_for(lambda: server.started)
            port = server.servers[0].sockets[0].getsockname()[1]
            with client(f"http://127.0.0.1:{port}") as api:
                api.app = app
                yield api
        finally:
            server.should_exit = True
            thread.join()


def _inherited(env):
    return {k: v for k, v in os.environ.items() if not k.startswith("ORELIGHT_")} | env


def orelight(env, *arguments, afresh=sys.platform == "win32"):
    """Run the command to its end. With `afresh`, Python itself is started, as for a user."""
    command, env = [PROGRAM, *map(str, arguments)], _inherited(env)
    if afresh:
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=120)
    return run_forked(command, env, timeout_s=120)


@contextmanager
def process(env, log, *arguments, program=(PROGRAM,), **options):
    """The command left running, with its output added to the file `log`."""
    with Path(log).open("ab") as out:
        command = [*program, *map(str, arguments)]
        child = subprocess.Popen(command, env=_inherited(env), stdout=out, stderr=out, **options)
    try:
        yield child
    finally:
        child.kill()
        child.wait()


@contextmanager
def server_process(env, log, **options):
    """`orelight serve`; yields an admin's client, whose `process` is the server."""
    port = free_port()
    with (
        process(env, log, "serve", "--port", port, **options) as child,
        client(f"http://127.0.0.1:{port}") as api,
    ):

        def answers():
            assert child.poll() is None, Path(log).read_text()
            try:
                return api.get("/healthz").is_success
            except httpx.TransportError:
                return False

        wait_for(answers)
        api.process = child
        yield api
