from itertools import count
from types import SimpleNamespace

import pytest

from drivers.svc import arrivals, link


@pytest.fixture(autouse=True)
def _however_busy_the_computer(monkeypatch):
    """A link's patience is counted in reads, and the clock cuts no batch of files short."""
    ticks = count(step=link.READ_WAIT_S / 2)
    monkeypatch.setattr(link, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    monkeypatch.setattr(arrivals, "_BATCH_S", 60)
