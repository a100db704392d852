import pytest

from app.workspace.opening import open_site
from tests.app.service import settings_of


@pytest.fixture
def sqlite_site(sqlite_env, opened_once):
    opened_once(sqlite_env)
    with open_site(settings_of(sqlite_env)) as site:
        yield site
