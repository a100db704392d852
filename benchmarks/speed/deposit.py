"""A simulated drilling programme of any size, with all that a site stores beside its scans."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np

from app.calibration import assays, dispatching
from app.change import changing
from app.domain.events import CLI
from app.domain.measurement import Signal
from app.domain.recipe import Recipe
from app.domain.sample import Purpose, Sample
from app.geology import collaring
from app.geology.hole_files import File, HoleOptions
from app.ingest import registering
from app.ingest.recording import NewMeasurement, record
from app.site import Site
from app.workspace.opening import open_site
from benchmarks.speed.site import GRADES, GRID, ROWS
from drivers.simulator.ore import simulate
from tests.app.service import settings_of

CAMPAIGN = "demo"
PER_HOLE, PER_CERTIFICATE = 100, 2000
ASSAYED_ONE_IN, FAILING_ONE_IN = 10, 200
_CHECKS: dict[int, Purpose] = {0: "standard", 21: "blank", 42: "duplicate"}
_ROUND = 63
_STANDARD, _TOO_RICH = (ROWS[GRADES.argsort()[rank]] for rank in (1000, 1900))
_BLANK = simulate(20, seed=4242, richness=0)[1].mean(axis=0)


def load(env: dict[str, str], count: int) -> None:
    """Registered and scanned bags, one in 21 of them a check. A few standards fail, and so hold
    the scans around them. A tenth of the rock went to the laboratory and has its assays."""
    bags = range(count)
    with open_site(settings_of(env)) as site:
        sheet, options = register(bags), registering.RegisterOptions()
        registering.load(site, CAMPAIGN, "register.csv", sheet, options, CLI)
        tables = File("collars.csv", collars(bags)), File("surveys.csv", surveys(bags))
        collaring.load(site, CAMPAIGN, *tables, HoleOptions(), CLI)
        for start in bags[::PER_CERTIFICATE]:
            scan(site, bags[start : start + PER_CERTIFICATE])
        for start in bags[:: PER_CERTIFICATE * 5]:
            sent = bags[start + 1 : start + PER_CERTIFICATE * 5 : ASSAYED_ONE_IN]
            packed = [dispatching.Packed(sample_id=name(n)) for n in _rock(sent)]
            dispatching.send(site, CAMPAIGN, dispatching.NewDispatch(samples=packed), CLI)
            sheet = certificate(sent)
            assays.import_assays(site, CAMPAIGN, f"{start}.csv", sheet, assays.AssayOptions(), CLI)


def scan(site: Site, bags: range) -> None:
    new = [
        NewMeasurement(
            Sample(sample_id=name(n)),
            "spectrum",
            "serial",
            Signal(GRID, _spectrum(n).astype(np.float32), instrument="SIM-1", recipe=Recipe()),
            (datetime(2026, 1, 1) + timedelta(minutes=n)).isoformat(),
        )
        for n in bags
    ]
    with changing(site, CLI) as change:
        record(change, change.campaign(CAMPAIGN), new)


def name(bag: int) -> str:
    return f"SIM-{bag:07}"


def register(bags: range) -> bytes:
    def line(bag: int) -> str:
        if purpose := _CHECKS.get(bag % _ROUND):
            of = {"standard": "STD", "duplicate": name(bag - 1)}.get(purpose, "")
            return f"{name(bag)},,,,{purpose},{of}"
        top_m = 2 * (bag % PER_HOLE)
        return f"{name(bag)},DH-{bag // PER_HOLE},{top_m},{top_m + 2},sample,"

    return _sheet("sample_id,hole,from_m,to_m,purpose,qc_of", map(line, bags))


def collars(bags: range) -> bytes:
    lines = (f"DH-{n},{25 * (n % 40)},{25 * (n // 40)},{500 + n % 7}" for n in _holes(bags))
    return _sheet("hole,x,y,z", lines)


def surveys(bags: range) -> bytes:
    lines = (f"DH-{n},{30 * k},{90 + k},{k - 60}" for n in _holes(bags) for k in range(7))
    return _sheet("hole,depth,azimuth,dip", lines)


def certificate(bags: range) -> bytes:
    grades = ((name(n), GRADES[n % len(GRADES)]) for n in _rock(bags))
    lines = (f"{id_},{pct:.3f},{1.5 * pct:.2f},{200 * pct:.0f}" for id_, pct in grades)
    return _sheet("sample,Cu (%),S (%),Mo (ppm)", lines)


def _spectrum(bag: int) -> np.ndarray:
    """A check is the same rock each time, or it would fail."""
    purpose = _CHECKS.get(bag % _ROUND)
    if purpose == "standard":
        return _TOO_RICH if bag // _ROUND % FAILING_ONE_IN == FAILING_ONE_IN // 2 else _STANDARD
    return _BLANK if purpose == "blank" else ROWS[(bag - (purpose == "duplicate")) % len(ROWS)]


def _rock(bags: range) -> list[int]:
    return [bag for bag in bags if bag % _ROUND not in _CHECKS]


def _holes(bags: range) -> range:
    return range(bags[0] // PER_HOLE, bags[-1] // PER_HOLE + 1)


def _sheet(headings: str, lines: Iterable[str]) -> bytes:
    return "\n".join([headings, *lines]).encode()
