"""Judging each reading of a standard or blank, and which scans a failure puts in doubt."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median, stdev
from typing import NamedTuple

from app.checks.points import Analyte, Point, claimed_sd, point_of
from app.domain.hold import Hold, may_be_one
from app.domain.result import UNUSABLE
from app.domain.sample import Purpose
from app.domain.spelling import fold
from app.store.readings import Reading

BASELINE = 5
_NOT_THE_INSTRUMENTS_FAULT = (UNUSABLE, "other_instrument", "other_recipe")

Material = tuple[Purpose, str]


class Limits(NamedTuple):
    centre_pct: float
    low_pct: float
    high_pct: float


@dataclass(frozen=True)
class Check:
    reading: Reading
    name: str
    certified_pct: float | None
    passed: bool | None
    """None for a scan that proves nothing either way."""
    vouches: bool = False
    """A standard that passed against something: its certificate, or its earlier readings."""
    limits: Limits | None = None

    @property
    def material(self) -> Material:
        return self.reading.purpose, fold(self.name)

    @property
    def is_unknown(self) -> bool:
        """A standard that this model has never recognised. The fault may be the instrument's."""
        return self.passed is None and is_unrecognised(self.reading)

    def finding(self, analyte: Analyte) -> str:
        """What was wrong with one that failed."""
        if self.is_unknown:
            return f"The model did not recognise standard {self.name!r}."
        if self.limits is None or self.reading.value is None:
            return f"The model no longer recognises standard {self.name!r}."
        low, high = analyte.number(self.limits.low_pct), analyte.amount(self.limits.high_pct)
        return (
            f"The check {self.name!r} read {analyte.amount(self.reading.value)}, "
            f"outside its limits of {low} to {high}."
        )


def judge(
    readings: Iterable[Reading], certified: Mapping[str, float], barren_pct: float | None
) -> list[Check]:
    """In the order scanned, each against what came before it, so that no later scan changes a
    verdict. `barren_pct` is the grade of a blank that has no certificate."""
    known = {fold(name): (name, grade) for name, grade in certified.items()}
    baselines: dict[tuple[Material, str], list[Point]] = defaultdict(list)
    settled: dict[tuple[Material, str], Limits] = {}
    recognised: set[tuple[Material, str]] = set()
    checks = []
    for reading in in_scan_order(readings):
        is_blank = reading.purpose == "blank"
        name = reading.qc_of or reading.sample_id
        if is_blank and not reading.qc_of and fold(name) not in known:
            name = "blank"
        name, grade = known.get(fold(name), (name, barren_pct if is_blank else None))
        series = ((reading.purpose, fold(name)), reading.model_id)
        if reading.value is None:
            lost = series in recognised and is_unrecognised(reading)
            checks.append(Check(reading, name, grade, False if lost else None))
            continue
        recognised.add(series)
        earlier = baselines[series]
        limits = settled.get(series) or _limits(earlier or [point_of(reading, Analyte())], grade)
        passed = limits.low_pct <= reading.value <= limits.high_pct
        vouches = passed and not is_blank and (grade is not None or bool(earlier))
        checks.append(Check(reading, name, grade, passed, vouches, limits))
        if len(earlier) == BASELINE:
            settled[series] = limits
        elif passed:
            earlier.append(point_of(reading, Analyte()))
    return checks


def in_scan_order(readings: Iterable[Reading]) -> list[Reading]:
    """One with no time of its own comes after everything that was stored before it."""
    keyed, latest = [], ""
    for reading in sorted(readings, key=lambda each: each.id):
        keyed.append((reading.taken_at or latest, reading))
        latest = max(latest, reading.taken_at or "")
    return [reading for _, reading in sorted(keyed, key=lambda pair: pair[0])]


def holds_of(checks: Iterable[Check]) -> list[Hold]:
    """Each runs from the last good standard until the material that failed reads true again:
    a low standard or a blank can't show the fault that a high standard found."""
    good: list[Check] = []
    ended: list[Hold] = []
    running: dict[tuple[Material, str | None], tuple[Check, Check | None, list[str]]] = {}
    for check in checks:
        material, instrument = check.material, check.reading.instrument
        if check.passed:
            good.append(check)
            for key in [k for k in running if k[0] == material and may_be_one(k[1], instrument)]:
                ended.append(_hold(*running.pop(key), check))
        elif check.passed is False or check.is_unknown:
            if (material, instrument) not in running:
                running[material, instrument] = check, _last_good(good, check), []
            running[material, instrument][2].append(check.reading.id)
    return [_hold(*each, None) for each in running.values()] + ended[::-1]


def still_failing(checks: Iterable[Check]) -> list[Check]:
    """Of one material's checks, each instrument's last failure that no good reading followed."""
    failing: dict[str | None, Check] = {}
    for check in checks:
        instrument = check.reading.instrument
        if check.passed:
            failing = {on: each for on, each in failing.items() if not may_be_one(on, instrument)}
        elif check.passed is not None:
            failing[instrument] = check
    return list(failing.values())


def _last_good(good: list[Check], failed: Check) -> Check | None:
    for check in reversed(good):
        same_instrument = may_be_one(check.reading.instrument, failed.reading.instrument)
        if same_instrument and (check.vouches or check.material == failed.material):
            return check
    return None


def _hold(first: Check, before: Check | None, failed: list[str], after: Check | None) -> Hold:
    remedy = (
        "It has since read true. Scan"
        if after
        else "Clean the probe, take a new reference and scan it until it passes. Then scan"
    )
    message = f"{first.finding(Analyte())} {remedy} the held samples again, or have them assayed."
    if first.is_unknown and not after:
        message = (
            f"The model has never recognised standard {first.name!r}. Clean the probe, take a new "
            "reference and scan it again. If it is just unlike the site's rock, an admin can "
            "override this hold, once, on the Quality page."
        )
    return Hold(
        first.reading.id,
        "failed_check",
        message,
        instrument=first.reading.instrument,
        after=before.reading.moment if before else None,
        until=after.reading.moment if after else None,
        checks=tuple(failed),
    )


def is_unrecognised(reading: Reading) -> bool:
    """A blank is often unlike any ore, and so is a standard that was wetted for a rescan."""
    refused = reading.status == "out_of_domain" and reading.reason not in _NOT_THE_INSTRUMENTS_FAULT
    return refused and reading.purpose == "standard" and not reading.condition


def _limits(baseline: list[Point], certified_pct: float | None) -> Limits:
    values, sd = [point.value_pct for point in baseline], claimed_sd(baseline)
    if certified_pct is None and len(baseline) == BASELINE:
        # Five points can agree by luck, so they may narrow the limits only so far.
        sd = max(stdev(values), sd / 2)
    centre = median(values) if certified_pct is None else certified_pct
    return Limits(centre, max(centre - 3 * sd, 0), centre + 3 * sd)
