"""Scoring and storing new measurements: the one path for a POST, a file, a folder and a port."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.calibration import grading, labels
from app.calibration.grading import Outcomes
from app.change import Change
from app.checks import holding
from app.domain.campaign import Campaign, Scale
from app.domain.measurement import Signal, Source
from app.domain.sample import SIMULATED_PREFIX, Sample, SampleRecord, measured_as
from app.domain.spelling import fold
from app.domain.stamps import new_id, now
from app.domain.target import SONAR, Kind
from app.errors import ConflictError
from app.geology import minerals
from app.ingest import scales
from app.ingest.placing import place
from app.site import Site
from app.store import instruments, measurements, references, scans, signals
from app.store.database import Connection
from app.store.measurements import MeasurementRow
from app.store.scans import StoredScan
from drivers.scan import Reference


@dataclass(frozen=True, eq=False)
class Original:
    """What a measurement was made from, to be kept unchanged."""

    name: str
    content: bytes
    file_id: str
    digest: str
    reference: Reference | None = None
    fields: dict[str, str] = field(default_factory=dict)
    next_reference_id: str | None = None


@dataclass(frozen=True, eq=False)
class NewMeasurement:
    sample: Sample
    kind: Kind
    source: Source
    signal: Signal
    taken_at: str | None = None
    originals: Sequence[Original] = ()
    instrument_name: str | None = None
    max_reference_age_s: float | None = None
    condition: str | None = None
    confirmed_label: str | None = None
    author: str | None = None
    """By default, whoever makes the change."""
    import_id: str | None = None
    scale: Scale = "reflectance"
    id: str = field(default_factory=new_id)


def record(
    change: Change, campaign: Campaign, new: Sequence[NewMeasurement]
) -> list[NewMeasurement]:
    """Store those whose scans the campaign doesn't have yet, and return them."""
    digests = [[original.digest for original in each.originals] for each in new]
    known = scans.known(change.connection, campaign.id, (one for own in digests for one in own))
    fresh = []
    for each, own in zip(new, digests, strict=True):
        if known.isdisjoint(own):
            fresh.append(each)
            known.update(own)
    graded = grading.grade(change.site, campaign, [(each.kind, each.signal) for each in fresh])
    store(change, campaign, fresh, graded)
    return fresh


def store(
    change: Change, campaign: Campaign, new: Sequence[NewMeasurement], graded: Sequence[Outcomes]
) -> None:
    """The second half of `record`, for a caller that looks at the outcomes first."""
    if not new:
        return
    campaign.require_open()
    campaign = scales.hold(change, campaign, [e.scale for e in new if e.kind == "spectrum"])
    connection, created_at = change.connection, now()
    names = {e.signal.instrument: e.instrument_name for e in new if e.signal.instrument}
    instruments.ensure(connection, {serial: name or serial for serial, name in names.items()})
    placed = place(connection, campaign, [each.sample for each in new])
    measurements.add(
        connection,
        [
            _row(change, campaign, each, sample, created_at)
            for each, sample in zip(new, placed, strict=True)
        ],
    )
    revisions = [(each.id, 1) for each in new]
    signals.add(connection, revisions, [each.signal for each in new])
    grading.show(connection, revisions, graded)
    _keep_originals(connection, new)
    if holding.tests_the_model(connection, placed):
        change.review_holds(campaign)
    unhurried = (each for each in new if each.kind == "spectrum" and each.source != "api")
    minerals.keep(connection, campaign, {(each.id, 1): each.signal for each in unhurried})
    labels.put_told(change, campaign, placed, [each.confirmed_label for each in new])


def is_simulated(site: Site, campaign: Campaign, kind: Kind, sample_id: str) -> bool:
    if sample_id.startswith(SIMULATED_PREFIX):
        return True
    if campaign.simulated and kind == "sonar":  # Nothing simulates a return, but a model may be.
        return site.model(str(campaign.model_of(SONAR))).card.simulated
    return campaign.simulated


def refuse_real_scans(campaign: Campaign) -> None:
    if campaign.simulated:
        raise ConflictError(
            f"Campaign {campaign.name!r} is simulated, so it takes nothing from a real "
            "instrument. Choose a real campaign, such as 'default'.",
            "simulated_campaign",
        )


def _row(
    change: Change, campaign: Campaign, new: NewMeasurement, sample: SampleRecord, created_at: str
) -> MeasurementRow:
    told = new.sample
    elsewhere = (told.latitude, told.longitude) != (sample.latitude, sample.longitude)
    notes = None if told.notes == sample.notes else told.notes
    return MeasurementRow(
        id=new.id,
        campaign_id=campaign.id,
        sample_key=sample.id,
        kind=new.kind,
        purpose=measured_as(sample, told.repeats_itself),
        revision=1,
        void_reason=None,
        simulated=is_simulated(change.site, campaign, new.kind, sample.name),
        source=new.source,
        created_at=created_at,
        taken_at=new.taken_at,
        author=new.author or change.actor.name,
        instrument=new.signal.instrument,
        condition=new.condition,
        import_id=new.import_id,
        max_reference_age_s=new.max_reference_age_s,
        latitude=told.latitude if elsewhere else None,
        longitude=told.longitude if elsewhere else None,
        notes=notes,
        folded_notes=notes and fold(notes),
    )


def _keep_originals(connection: Connection, new: Sequence[NewMeasurement]) -> None:
    originals = [(each.id, original) for each in new for original in each.originals]
    if not originals:
        return
    scans.add_files(connection, {original.file_id: original.content for _, original in originals})
    reference_ids = references.add(connection, [original.reference for _, original in originals])
    scans.add(
        connection,
        [
            StoredScan(
                id_,
                own.name,
                own.digest,
                own.file_id,
                reference_id,
                own.fields,
                own.next_reference_id,
            )
            for (id_, own), reference_id in zip(originals, reference_ids, strict=True)
        ],
    )
