import shutil

import pytest

from app.workspace.opening import open_site
from drivers.simulator.ore import simulate
from tests.app.postgres import binaries, running_postgres
from tests.app.service import environment, serving, settings_of

URL = "ORELIGHT_DATABASE_URL"


@pytest.fixture(scope="session")
def postgres():
    if not binaries():
        pytest.skip("Postgres is not installed")
    with running_postgres(synced=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def env(request, tmp_path):
    """The ORELIGHT_* variables of a new installation, on each database in turn."""
    postgres = request.getfixturevalue("postgres") if request.param == "postgres" else None
    url = postgres and postgres.new_database()
    yield (made := environment(tmp_path / "data", url))
    if url:  # At once: files that have reached the disk are slow to delete.
        postgres.drop(made[URL])


@pytest.fixture(scope="session")
def opened_once(tmp_path_factory):
    """Gives a new installation a copy of a new database, which is quicker than migrating."""
    made = {}

    def copy_into(env, postgres=None):
        if postgres not in made:
            url = postgres and postgres.new_database()
            made[postgres] = environment(tmp_path_factory.mktemp("new"), url)
            with open_site(settings_of(made[postgres])):
                pass
        if postgres:
            if URL in env:
                postgres.drop(env[URL])
            env[URL] = postgres.new_database(like=made[postgres][URL])
        elif not (file := settings_of(env).database()).exists():
            shutil.copy(settings_of(made[None]).database(), file)

    return copy_into


@pytest.fixture
def api(env, opened_once, request):
    """An admin's HTTP client of a new server, on each database in turn."""
    opened_once(env, request.getfixturevalue("postgres") if URL in env else None)
    with serving(env) as client:
        yield client


@pytest.fixture
def sqlite_env(tmp_path):
    return environment(tmp_path / "data")


@pytest.fixture
def sqlite_api(sqlite_env, opened_once):
    """For what doesn't depend on the database."""
    opened_once(sqlite_env)
    with serving(sqlite_env) as client:
        yield client


@pytest.fixture(scope="session")
def ore():
    """Wavelengths, 120 rows of simulated reflectance, and their grades."""
    return simulate(120, seed=11)
