import pytest

from tests.app.merging.pits import Pits


@pytest.fixture
def pits(tmp_path, opened_once):
    with Pits(tmp_path, opened_once) as made:
        yield made
