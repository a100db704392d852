"""Making a press of Scan into its measurement."""

from dataclasses import replace

from app.acquisition import journal
from app.acquisition.state import Run
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, MeasurementVoided
from app.domain.measurement import PUT_ASIDE, ScanFault, Source
from app.errors import ConflictError
from app.ingest.averaging import measurement_of
from app.ingest.recording import record
from app.site import Site
from app.store import acquisitions, measurements


def store(site: Site, station: str, run: Run, source: Source, *, aside: bool = False) -> None:
    """Scans that are put `aside` are kept under their sample's id, and never graded."""
    new = measurement_of(site.campaign(run.campaign.name), run.sample, source, run.readings)
    new = replace(new, id=run.id, condition=run.condition)
    if aside:
        cause = f"It was put aside with {len(run.readings)} of {run.total} files. Scan it again."
        new = replace(
            new, signal=replace(new.signal, fault=ScanFault("bad_scan", PUT_ASIDE, cause))
        )
    singles = [*filter(None, run.files.values())]
    with changing(site, Actor(run.author)) as change:
        owners = measurements.campaign_names(change.connection, singles)
        held = {n: change.campaign(n) for n in sorted({run.campaign.name, *owners.values()})}
        # An earlier try may have been committed just as the connection was lost.
        if measurements.get(change.connection, [run.id]):
            return
        for id_, owner in owners.items():
            _replace_single(change, held[owner], id_, run)
        if not record(change, held[run.campaign.name], [new]):
            raise ConflictError(
                "These scans were imported meanwhile. Scan again.", "already_stored"
            )
        journal.keep(change.connection, station, replace(run, phase="done"))


def _replace_single(change: Change, campaign: Campaign, id_: str, run: Run) -> None:
    reason = f"Its file was given to {run.sample.sample_id}"
    measurements.change(change.connection, [id_], void_reason=reason)
    acquisitions.remove(change.connection, [id_])
    change.record(campaign, MeasurementVoided(id_, reason))
