"""The list of conflicts, and a person's word on each."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

from pydantic import Field

from app.calibration import rescoring
from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.conflict import Choice, Conflict
from app.domain.events import Actor, Event
from app.domain.stamps import now
from app.domain.values import Name, Value
from app.domain.versions import Values
from app.errors import ConflictError, InvalidError
from app.ingest import correcting, relabelling
from app.ingest.correcting import Move, Reasoned
from app.site import Site
from app.store import assays, conflicts, samples
from app.store.conflicts import StoredConflict, values_of
from app.store.merging import mending
from app.workspace.campaigns import claim_name
from app.workspace.merging.wording import describe

_REASON = "Settled after a merge"


class Settlement(Value):
    choice: Choice = Field(description="Leave what is in force, or put the other in its place")
    sample_id: Name | None = Field(
        None, description="For a `shared_id`, with the choice `other`: the second sample's new id"
    )


@dataclass(frozen=True)
class ConflictList:
    open: int
    items: list[Conflict]


@dataclass(frozen=True)
class ConflictSettled(Event):
    about: str
    chosen: str
    rejected: str


def listed(site: Site, *, settled: bool = False, limit: int = 50, offset: int = 0) -> ConflictList:
    with site.database.snapshot() as connection:
        found = conflicts.listed(connection, settled, limit, offset)
        items = [describe(connection, each) for each in found]
        return ConflictList(conflicts.count_open(connection), items)


def settle(site: Site, conflict_id: str, asked: Settlement, actor: Actor) -> Conflict:
    """The choice is an edit like any other, so the next merge takes it to the other side."""
    with site.read() as connection:
        stored = conflicts.get(connection, conflict_id)
        told = describe(connection, stored)
    renames = (stored.kind, asked.choice) == ("shared_id", "other")
    if renames != bool(asked.sample_id):
        raise InvalidError(
            "A new sample id goes with the choice `other` for a shared id, and only with that.",
            "sample_id_needed" if renames else "invalid",
        )
    if (stored.table_name, asked.choice, stored.settled_at) == ("measurements", "other", None):
        _void_or_move(site, stored, replace(actor, retry=None))
    with changing(site, actor) as change:
        campaign = change.campaign(told.campaign) if told.campaign else None
        if not conflicts.settle(change.connection, stored.id, actor.name, asked.choice):
            raise ConflictError("Someone has already settled this conflict.", "already_settled")
        sides = (told.kept, told.other)
        if renames:
            stored = stored._replace(other={"name": asked.sample_id})
            sides = ("a shared id", f"the id {asked.sample_id} for {told.other}")
        if asked.choice == "other":
            _take_other(change, campaign, stored)
            if campaign and stored.table_name == "campaigns":
                campaign = replace(campaign, name=stored.other.get("name", campaign.name))
        chosen, rejected = sides if asked.choice == "kept" else sides[::-1]
        change.record(campaign, ConflictSettled(stored.row_id, told.subject, chosen, rejected))
        return change.answer(
            describe(change.connection, conflicts.get(change.connection, stored.id))
        )


def _take_other(change: Change, campaign: Campaign | None, stored: StoredConflict) -> None:
    connection, table_name = change.connection, stored.table_name
    if campaign is None:
        conflicts.put_other(connection, stored)
    elif table_name == "samples":
        before = samples.get(connection, stored.row_id)
        relabelling.save(change, campaign, before, replace(before, **stored.other))
    elif table_name == "measurements":
        if stored.kind == "value":
            conflicts.put_other(connection, stored)
            mending.follow_samples(connection, stored.row_id)
    elif table_name == "assays":
        _mend_assay(change, stored)
    else:
        if table_name == "campaigns" and "name" in stored.other:
            claim_name(connection, stored.other["name"], but=campaign.name)
        conflicts.put_other(connection, stored)
        if table_name == "holes":
            mending.trace_holes(connection, [stored.key])
        elif table_name == "targets":
            rescoring.stop_other_models(change, campaign, stored.row_name, stored.other["model_id"])


def _void_or_move(site: Site, stored: StoredConflict, actor: Actor) -> None:
    """By the same steps as on the measurement's page, which check it and grade it anew."""
    id_, why = stored.row_id, Reasoned(reason=_REASON)
    with site.read() as connection:
        own = values_of(connection, "measurements", id_)
        rival = values_of(connection, "measurements", stored.kept.get("measurement", ""))
        wanted: Values = {**own, "void_reason": None} if rival else own | stored.other
        home = values_of(connection, "campaigns", wanted["campaign_id"])["name"]
    if wanted["campaign_id"] != own["campaign_id"]:
        correcting.move(site, id_, Move(reason=_REASON, campaign=home), actor)
    if own["void_reason"] and not wanted["void_reason"]:
        with ExitStack() as unless_back:
            if rival and not rival["void_reason"]:
                correcting.void(site, stored.kept["measurement"], why, actor)
                unless_back.callback(
                    correcting.unvoid, site, stored.kept["measurement"], why, actor
                )
            correcting.unvoid(site, id_, why, actor)
            unless_back.pop_all()


def _mend_assay(change: Change, stored: StoredConflict) -> None:
    connection = change.connection
    if stored.kind == "assay":
        stored = stored._replace(other={"ended_at": None})
    own = values_of(connection, "assays", stored.row_id) | stored.other
    if own["role"] == "grade" and not own["ended_at"]:
        rivals = [
            each.id
            for each in assays.of_samples(connection, [own["sample_key"]])
            if (each.analyte, each.role, each.ended_at) == (own["analyte"], "grade", None)
        ]
        assays.end(connection, {*rivals} - {stored.row_id}, now())
    conflicts.put_other(connection, stored)
