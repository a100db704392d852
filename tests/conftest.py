import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# As in the orelight command.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(20_000)
# Or each command that a test runs would compile all of Orelight again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=50,
    # Both judge by the clock, and so by how busy the computer is.
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets and real instrument files, which are not ours to ship."""
    folder = os.environ.get("ORELIGHT_REFERENCE_DATA")
    if not folder:
        pytest.skip("ORELIGHT_REFERENCE_DATA is not set")
    return Path(folder)


def pytest_collection_finish():
    """As in the server: what is loaded by now lives for good, and no collection need look at it."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr[2]}"
    return report
