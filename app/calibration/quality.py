"""Whether a campaign's active models can still be believed."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from app.calibration.precision import (
    NEWEST_CHECKS,
    LaboratoryRepeats,
    Precision,
    of_duplicates,
    of_the_laboratory,
)
from app.checks import accuracy, holding, standards
from app.checks.accuracy import Accuracy, Verdict
from app.checks.points import Analyte, Point, point_of
from app.checks.standards import Check
from app.checks.unseen import unseen
from app.domain.campaign import Campaign
from app.domain.result import SPOILT
from app.domain.sample import Purpose
from app.domain.target import COPPER
from app.site import Site
from app.store import assays, readings
from app.store.database import Connection
from app.store.readings import Assayed

NEWEST_CERTIFICATES = 20


@dataclass(frozen=True)
class ControlChart:
    name: str
    purpose: Purpose
    certified_pct: float | None
    points: list[Point]
    centre_pct: float
    low_pct: float
    high_pct: float
    in_control: bool
    """Whether its newest reading passed, on each instrument."""


@dataclass(frozen=True)
class AnalyteQuality:
    analyte: Analyte
    model: str | None
    accuracy: Accuracy | None
    fair_test: Accuracy | None
    """The part of `accuracy` that dispatches drew at random."""
    certificates: list[Verdict]
    """Newest first."""
    charts: list[ControlChart]
    precision: Precision | None
    laboratory_repeats: LaboratoryRepeats | None
    warnings: list[str]


@dataclass(frozen=True)
class Quality(AnalyteQuality):
    """Copper's, with the warnings of every analyte."""

    analytes: dict[str, AnalyteQuality]
    """Each other analyte that has an active model."""


class _Evidence(NamedTuple):
    assayed: list[Assayed]
    materials: dict[standards.Material, list[Check]]
    warnings: list[str]


def assess(site: Site, campaign: Campaign) -> Quality:
    """Counts only grades given by the active models, so re-score after activating one."""
    with site.read() as connection:
        found = {
            a.symbol: _assess(site, connection, campaign, a) for a in modelled(connection, campaign)
        }
    every = _all_warnings(campaign, {symbol: each.warnings for symbol, each in found.items()})
    return Quality(**vars(replace(found.pop(COPPER), warnings=every)), analytes=found)


def warnings(site: Site, campaign: Campaign) -> list[str]:
    """As `assess` gives them, without the work of its figures and charts."""
    with site.read() as connection:
        found = {
            analyte.symbol: _evidence(site, connection, campaign, analyte).warnings
            for analyte in modelled(connection, campaign)
        }
    return _all_warnings(campaign, found)


def modelled(connection: Connection, campaign: Campaign) -> list[Analyte]:
    """Copper, and each other analyte that has an active model."""
    others = [n for n, model in campaign.models_for("spectrum").items() if model and n != COPPER]
    units = assays.units(connection) if others else {}
    copper = Analyte(COPPER, "pct", campaign.settings.cutoff_pct)
    return [copper, *(Analyte(name, units.get(name, "pct")) for name in others)]


def _assess(
    site: Site, connection: Connection, campaign: Campaign, analyte: Analyte
) -> AnalyteQuality:
    repeats = of_the_laboratory(connection, campaign, analyte)
    if (model_id := campaign.model_of(analyte.symbol)) is None:
        return AnalyteQuality(analyte, None, None, None, [], [], None, repeats, [])
    tested, materials, found = _evidence(site, connection, campaign, analyte)
    certificates = accuracy.by_certificate(tested)
    assayed = [each for certificate in certificates for each in certificate]
    return AnalyteQuality(
        analyte,
        model_id,
        accuracy.accuracy_of(assayed, analyte),
        accuracy.accuracy_of([each for each in assayed if each.at_random], analyte),
        [accuracy.verdict_on(each, analyte) for each in certificates[::-1][:NEWEST_CERTIFICATES]],
        [chart for own in _newest(materials) if (chart := _chart(own, analyte))],
        of_duplicates(connection, campaign, analyte, model_id),
        repeats,
        found,
    )


def _evidence(
    site: Site, connection: Connection, campaign: Campaign, analyte: Analyte
) -> _Evidence:
    if (model_id := campaign.model_of(analyte.symbol)) is None:
        return _Evidence([], {}, [])
    assayed = unseen(site, connection, campaign, analyte.symbol)
    # Certificates give only copper, and a blank may be rich in anything else.
    known = (campaign.settings.standards, 0.0) if analyte.symbol == COPPER else ({}, None)
    materials = defaultdict(list)
    for check in standards.judge(readings.checks(connection, campaign, model_id), *known):
        materials[check.material].append(check)
    drifted = holding.drift_of(connection, campaign, analyte, assayed)
    found = [f"{fault} Calibrate again." for fault in drifted]
    found += [warning for own in materials.values() for warning in _warnings(own, analyte)]
    return _Evidence(assayed, materials, found)


def _all_warnings(campaign: Campaign, by_analyte: dict[str, list[str]]) -> list[str]:
    active = campaign.model_of(COPPER)
    holding_now = [h.message for h in campaign.holds if not h.until and h.model in (None, active)]
    every = by_analyte | {COPPER: by_analyte[COPPER] or holding_now}
    return [*dict.fromkeys(warning for own in every.values() for warning in own)]


def _newest(materials: dict[standards.Material, list[Check]]) -> list[list[Check]]:
    """Standards come before blanks. Those that were each given an id of their own may be many."""
    last_used = sorted(materials.values(), key=lambda own: own[-1].reading.id)[-NEWEST_CHECKS:]
    return sorted(last_used, key=lambda own: (own[0].reading.purpose == "blank", own[0].reading.id))


def _chart(checks: list[Check], analyte: Analyte) -> ControlChart | None:
    graded = [check for check in checks if check.limits][-NEWEST_CHECKS:]
    if not graded or not (limits := graded[-1].limits):
        return None
    first = checks[0]
    points = [point_of(check.reading, analyte, flagged=not check.passed) for check in graded]
    named = (first.name, first.reading.purpose, first.certified_pct)
    return ControlChart(*named, points, *limits, not standards.still_failing(checks))


def _warnings(checks: list[Check], analyte: Analyte) -> list[str]:
    remedy = "Clean the probe, take a new reference and scan it again."
    if failing := standards.still_failing(checks):
        return [f"{check.finding(analyte)} {remedy}" for check in failing]
    last = checks[-1]
    if last.reading.status in SPOILT:
        return [f"The last scan of the check {last.name!r} was spoilt. {remedy}"]
    if last.passed is None and any(check.limits for check in checks):
        return [f"The last scan of the check {last.name!r} got no grade. {remedy}"]
    if last.is_unknown:
        return [
            f"The {analyte.symbol} model has never recognised standard {last.name!r}. "
            f"{remedy} If that doesn't help, make one of the site's own rock."
        ]
    return []
