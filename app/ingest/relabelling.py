"""Changing what is known about a sample, and keeping all that hangs on it in step."""

from dataclasses import replace

from app.change import Change
from app.domain.campaign import Campaign
from app.domain.sample import SampleRecord, joined
from app.ingest.recording import is_simulated
from app.store import holes, measurements, samples


def save(
    change: Change, campaign: Campaign, before: SampleRecord, after: SampleRecord
) -> SampleRecord:
    """Returns the sample as it then stands."""
    connection = change.connection
    if after.hole:
        after = replace(after, hole=holes.ensure(connection, campaign.id, [after.hole])[after.hole])
    samples.put(connection, [after])
    if after.purpose != before.purpose:
        measurements.follow_purpose(connection, before, after)
    if after.name != before.name:
        if not samples.named(connection, campaign.id, [before.name])[before.name]:
            samples.follow_rename(connection, campaign.id, before.name, after.name)
        for row in measurements.of_sample(connection, after.id):
            simulated = is_simulated(change.site, campaign, row.kind, after.name)
            measurements.change(connection, [row.id], simulated=simulated)
    return reunite(change, campaign, after)


def reunite(change: Change, campaign: Campaign, sample: SampleRecord) -> SampleRecord:
    """Two samples with one id become one as soon as nothing tells them apart."""
    for other in samples.named(change.connection, campaign.id, [sample.name])[sample.name]:
        if other.id != sample.id and (both := joined(other, sample)):
            both = replace(both, registered=other.registered or sample.registered)
            samples.hand_over(change.connection, sample.id, other.id)
            samples.put(change.connection, [both])
            return both
    return sample
