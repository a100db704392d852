"""Mending mistakes. Nothing is deleted, and each change is kept with its reason."""

from app.domain.events import Actor
from app.domain.measurement import Measurement
from app.domain.sample import SIMULATED_PREFIX, Correction, Sample, Voiding
from app.domain.values import checked
from app.errors import ConflictError
from app.site import Site
from app.store import campaigns, events, measurements, search
from app.store.claims import serialise


def correct(site: Site, measurement_id: str, correction: Correction, actor: Actor) -> Measurement:
    changes = correction.model_dump(exclude_unset=True, exclude={"reason"})
    with site.write() as connection:
        serialise(connection, measurement_id)
        found = search.get(connection, measurement_id)
        before = {name: getattr(found, name) for name in Sample.model_fields}
        sample = checked(Sample, before | changes)
        if changes := {name: value for name, value in sample if value != before[name]}:
            simulated = found.simulated or sample.sample_id.startswith(SIMULATED_PREFIX)
            measurements.change(connection, found.id, changes | {"simulated": simulated})
            events.add(
                connection,
                campaigns.get(connection, found.campaign).id,
                actor,
                "measurement_corrected",
                found.id,
                reason=correction.reason,
                before={name: before[name] for name in changes},
                after=changes,
            )
        return search.get(connection, found.id)


def void(site: Site, measurement_id: str, voiding: Voiding, actor: Actor) -> Measurement:
    reason = voiding.reason
    with site.write() as connection:
        serialise(connection, measurement_id)
        found = search.get(connection, measurement_id)
        if found.void_reason:
            raise ConflictError(f"This measurement is already voided: {found.void_reason}")
        measurements.change(connection, found.id, {"void_reason": reason})
        campaign = campaigns.get(connection, found.campaign)
        events.add(connection, campaign.id, actor, "measurement_voided", found.id, reason=reason)
        return search.get(connection, found.id)
