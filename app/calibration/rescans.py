"""Which samples to scan again after a change, and how far that has got."""

from dataclasses import dataclass

from pydantic import Field

from app import limits
from app.calibration import spectra
from app.calibration.circumstances import sample_ids, sort_scans
from app.calibration.eligible import Account, good_spectra
from app.change import changing
from app.domain.events import Actor, MeasurementCorrected
from app.domain.spelling import fold
from app.domain.values import Name, Value
from app.errors import NotFoundError
from app.site import Site
from app.store import calibration_rows, measurements, samples
from app.store.calibration_rows import Measured
from models.conditions.rescans import MIN_RESCANS
from models.selection import RESCANS, choose_for_rescans

ADVISED = 5
_CANDIDATES = 200
_NEWEST_RESCANNED = 500
_UNMARKED_SHOWN = 50


@dataclass(frozen=True)
class Bag:
    sample_id: str
    hole: str | None
    measurement: str


@dataclass(frozen=True)
class RescanSet:
    name: str
    """What differs, such as `wet` or `on 1234`."""
    sample_ids: tuple[str, ...]
    usable: bool
    """Whether they are enough for the next calibration to learn from."""


@dataclass(frozen=True)
class Plan:
    to_rescan: list[Bag]
    """Assayed samples that span the spectra, the most useful first."""
    done: list[RescanSet]
    unmarked: list[Bag]
    """The newest later scans that no mark or refusal tells from their samples' first."""


class Marking(Value):
    measurements: list[Name] = Field(min_length=1, max_length=limits.PAGE_ROWS)
    condition: Name | None = Field(description="Such as `wet`; null takes the mark off")


def plan(site: Site, campaign_name: str) -> Plan:
    """It chooses among the samples that were assayed first, so the list holds as work goes on."""
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        assayed = calibration_rows.first_assayed(connection, campaign.id, _CANDIDATES)
        again = calibration_rows.scanned_again(connection, campaign.id, _NEWEST_RESCANNED)
        found = sort_scans(*good_spectra(connection, campaign, {*assayed, *again}, Account()))
        known = {scan.id: scan for scan in found.originals if scan.sample_key in assayed}
        ids, _, rows = spectra.rows_of(connection, list(known))
    done = [(own.words(found.usual), sample_ids(scans)) for own, scans in found.rescans.items()]
    return Plan(
        [_bag(known[ids[row]]) for row in choose_for_rescans(rows, RESCANS)],
        [RescanSet(name, names, len(names) >= MIN_RESCANS) for name, names in done],
        [_bag(scan) for scan in sorted(found.later, reverse=True)[:_UNMARKED_SHOWN]],
    )


def mark(site: Site, campaign_name: str, asked: Marking, actor: Actor) -> Marking:
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        rows = measurements.get(change.connection, asked.measurements)
        marked = []
        for id_ in dict.fromkeys(asked.measurements):
            if id_ not in rows or rows[id_].campaign_id != campaign.id:
                raise NotFoundError(
                    f"Campaign {campaign.name!r} has no measurement with the id {id_!r}.",
                    "no_such_measurement",
                )
            if rows[id_].condition != asked.condition:
                states = ({"condition": each.condition} for each in (rows[id_], asked))
                marked.append(MeasurementCorrected(id_, "Condition marked", *states))
        measurements.change(change.connection, asked.measurements, condition=asked.condition)
        change.record_all(campaign, marked)
        return change.answer(asked)


def newest_of(site: Site, campaign_name: str, names: list[str]) -> list[str]:
    """The id of each sample's newest measurement, for those who know a bag by its label."""
    campaign = site.campaign(campaign_name)
    with site.read() as connection:
        named = samples.named(connection, campaign.id, names)
        keys = [each.id for own in named.values() for each in own]
        scans = calibration_rows.of_samples(connection, keys, "spectrum")
    newest = {fold(scan.sample_id): scan.id for scan in scans}
    if unknown := [name for name in names if fold(name) not in newest]:
        raise NotFoundError(f"No scan has the sample id {unknown[0]!r}.", "no_such_sample")
    return [newest[fold(name)] for name in names]


def _bag(scan: Measured) -> Bag:
    return Bag(scan.sample_id, scan.hole, scan.id)
