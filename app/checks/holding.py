"""Working out a campaign's holds, in the transaction of each change that can alter them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.checks import accuracy, standards
from app.checks.points import Analyte
from app.checks.unseen import unseen
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.events import AuditEntry, Event
from app.domain.hold import Hold
from app.domain.sample import SampleRecord
from app.domain.target import COPPER
from app.errors import UnavailableError
from app.site import Site
from app.store import assays, campaigns, events, holds, readings
from app.store.claims import serialise
from app.store.database import Connection
from app.store.readings import Assayed

_REPLACED = "The model that gave this grade had drifted from the laboratory's assays. Re-score."

UNRELATED_ACTIONS = frozenset(
    {
        *("dispatch_sent", "dispatch_cancelled", "labels_confirmed", "analytes_screened"),
        *("holes_loaded", "collar_removed", "scan_chosen", "mineral_naming_started"),
        "calibration_started",
    }
)
"""Events that touch no check, result, assay or active model. Any other is followed by a review."""


@dataclass(frozen=True)
class HoldReleased(Event):
    """An admin's override. Its subject is the hold's id."""

    reason: str
    cause: str
    checks: tuple[str, ...]


def review(site: Site, connection: Connection, campaign_name: str) -> None:
    """Everything follows from the stored checks, assays and releases, so a corrected mistake
    lifts the hold that it caused."""
    serialise(connection, f"holds {campaign_name}")  # The parts of a job share their campaign.
    campaign = campaigns.get(connection, campaign_name)
    failed = _failed_checks(connection, campaign)
    drifted = _drift(site, connection, replace(campaign, holds=failed), campaign.holds)
    holds.put(connection, campaign.id, drifted + failed)


def tests_the_model(connection: Connection, scanned: Sequence[SampleRecord]) -> bool:
    """Whether new scans of these samples call for a review: a check, or rock whose assay came
    before its scan. Any other scan costs no query."""
    if any(sample.purpose not in ROCK_TO_SORT for sample in scanned):
        return True
    registered = [sample.id for sample in scanned if sample.registered]
    return bool(registered) and assays.any_graded(connection, registered, COPPER)


def catch_up(site: Site) -> None:
    """Review the campaigns that an upgrade or a restore has brought from an earlier release."""
    with site.read() as connection:
        names = holds.never_reviewed(connection)
    for name in names:
        with site.write() as connection:
            review(site, connection, name)


def releases(connection: Connection, campaign: Campaign) -> list[AuditEntry]:
    """Newest first."""
    return events.of_kind(connection, campaign.id, "hold_released")


def drift_of(
    connection: Connection, campaign: Campaign, analyte: Analyte, assayed: list[Assayed]
) -> list[str]:
    """Of the active model, by the evidence that came after an admin last overruled its drift."""
    if not assayed:
        return []
    model_id = campaign.model_of(analyte.symbol)
    released = events.of_kind(connection, campaign.id, "hold_released", model_id)
    at = released[0].at if released else ""
    since = [each for each in assayed if max(each.assayed_at, each.reading.created_at) > at]
    return accuracy.drift(since, analyte)


def _failed_checks(connection: Connection, campaign: Campaign) -> tuple[Hold, ...]:
    """A check that the active model has not scored keeps the verdict of the result on show, so
    that activating a model lifts nothing by itself."""
    found = {each.id: each for each in readings.checks(connection, campaign, None)}
    active = campaign.model_of(COPPER)
    if active and any(each.model_id != active for each in found.values()):
        found |= {each.id: each for each in readings.checks(connection, campaign, active)}
    checks = standards.judge(found.values(), campaign.settings.standards, 0)
    if not any(check.passed is False or check.is_unknown for check in checks):
        return ()
    excused = {id_ for each in releases(connection, campaign) for id_ in each.detail["checks"]}
    # A certified powder may never look like the site's rock, and an admin need say so only once.
    unlike = {c.material for c in checks if c.is_unknown and c.reading.id in excused}
    excused |= {c.reading.id for c in checks if c.is_unknown and c.material in unlike}
    return tuple(standards.holds_of(c for c in checks if c.passed or c.reading.id not in excused))


def _drift(
    site: Site, connection: Connection, campaign: Campaign, before: tuple[Hold, ...]
) -> tuple[Hold, ...]:
    """An earlier model's hold stays, since its results are on show until a re-score."""
    active = campaign.model_of(COPPER)
    drifted = [hold for hold in before if hold.reason == "drift"]
    earlier = tuple(
        replace(hold, message=_REPLACED) for hold in drifted if hold.model not in (None, active)
    )
    if active is None:
        return earlier
    try:
        assayed = unseen(site, connection, campaign, COPPER)
    except UnavailableError as error:
        if error.code != "model_damaged":
            raise
        return tuple(drifted)  # It must not stop the change that mends or replaces it.
    if not (faults := drift_of(connection, campaign, Analyte(), assayed)):
        return earlier
    message = f"{faults[0]} Calibrate again and re-score, or have the samples assayed."
    return (Hold(active, "drift", message, active), *earlier)
