"""Finding what two databases hold under different keys, before their rows are compared."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import orjson
from sqlalchemy import Connection, Executable, Table, exists, select, update

from app.domain.spelling import fold
from app.domain.target import MAIN_TARGET
from app.errors import ConflictError
from app.runs import in_runs
from app.store.bulk import among
from app.store.merging import keys, rows
from app.store.merging.ledger import Found, Ledger, combine, digest, stamp
from app.store.tables import (
    assays,
    campaigns,
    conflicts,
    edits,
    events,
    hole_paths,
    holes,
    measurements,
    models,
    samples,
    scans,
    targets,
)

K = TypeVar("K")

m, e = measurements.c, edits.c
Sides = tuple[Connection, Connection]
"""This database, and then a copy of the other that is free to change."""


def join(sides: Sides, table: Table, pairs: list[tuple[str, str]], ledger: Ledger) -> None:
    # What the other side's rows dispute among themselves is listed here too.
    ours, theirs = sides
    keys.join(ours, table, pairs, ledger, theirs)
    keys.join(theirs, table, pairs, Ledger(conflicts=ledger.conflicts), ours)


def share_aliases(sides: Sides, tables: list[Table], ledger: Ledger) -> None:
    for table in tables:
        ours, theirs = (keys.known(side, table) for side in sides)
        if ours != theirs:
            join(sides, table, [*ours.items(), *theirs.items()], ledger)


def paired(one: Mapping[K, Hashable], other: Mapping[K, Hashable]) -> list[tuple[K, K]]:
    """Keys that only one side has, each with a key of the same likeness that only the other has."""
    waiting = defaultdict(list)
    for id_, likeness in reversed(list(other.items())):
        if id_ not in one:
            waiting[likeness].append(id_)
    alone = (id_ for id_ in one if id_ not in other)
    return [(id_, waiting[one[id_]].pop()) for id_ in alone if waiting.get(one[id_])]


def join_campaigns(sides: Sides, ledger: Ledger) -> None:
    query = select(*campaigns.c["id", "name", "simulated"]).order_by(campaigns.c.id)
    found = [{i: (fold(n), kind) for i, n, kind in side.execute(query)} for side in sides]
    join(sides, campaigns, pairs := paired(*found), ledger)
    ledger.joined[campaigns.name] += len(pairs)
    _part_names(sides, ledger)


def _part_names(sides: Sides, ledger: Ledger) -> None:
    """Of campaigns that are not one but would have one name, the real or older one keeps it."""
    every = campaigns.c.id.is_not(None)
    ours, theirs = (rows.versions(s, campaigns, rows.read(s, campaigns, every)) for s in sides)
    whole = ours | theirs
    merged = {k: combine(campaigns, ours.get(k, v), v)[0] for k, v in whole.items()}
    wanted, taken = {fold(values["name"]) for values in merged.values()}, set()
    for key in sorted(merged, key=lambda key: (merged[key]["simulated"], key)):
        name = new = merged[key]["name"]
        number = 1
        while fold(new) in taken or (new != name and fold(new) in wanted):
            new = f"{name[:58]} ({(number := number + 1)})"
        taken.add(fold(new))
        if new == name:
            continue
        was, became = {"name": name}, {"name": new}
        history = (edit for found in (ours, theirs) if key in found for edit in found[key].edits)
        after_ms = max((edit.at_ms for edit in history), default=0)
        for side, found in zip(sides, (ours, theirs), strict=True):
            if key in found:
                stamp(side, campaigns, key, was, became, after_ms)
                side.execute(update(campaigns).where(campaigns.c.id == key[0]).values(became))
        ledger.conflicts.append(Found("campaign_name", campaigns, key, became, was, digest(name)))


def agree_on_scales(sides: Sides) -> None:
    """A campaign's spectra share one scale, so it takes that of the side that has some."""
    c = campaigns.c
    in_use = exists().where(m.campaign_id == c.id, m.kind == "spectrum", m.void_reason.is_(None))
    query = select(c.id, in_use, c.scale, c.name)
    ours, theirs = ({id_: rest for id_, *rest in side.execute(query)} for side in sides)
    for id_ in ours.keys() & theirs.keys():
        (used, scale, name), (also_used, other, _) = ours[id_], theirs[id_]
        if used and also_used and scale and other and scale != other:
            raise ConflictError(
                f"The spectra in {name!r} are {scale} here and {other} in the backup, so they "
                "can't share a campaign. Rename one campaign, or move its spectra to another.",
                "other_scale",
            )
        _, agreed = max((used, scale or ""), (also_used, other or ""))
        sides[0].execute(update(campaigns).where(c.id == id_).values(scale=agreed or None))


def agree_on_shipped_models(sides: Sides) -> None:
    """Where nobody chose a model, the sides differ only in the release that set them up."""
    t, stored = targets.c, models.c
    chosen = exists().where(e.row_id == t.campaign_id, e.row_name == t.name)
    query = select(t.campaign_id, t.name, stored.name, stored.created_at, stored.id)
    query = query.join(models, stored.id == t.model_id).where(
        t.name.in_(MAIN_TARGET.values()), ~chosen
    )
    ours, theirs = ({row[:2]: row[2:] for row in side.execute(query)} for side in sides)
    for key in ours.keys() & theirs.keys():
        if ours[key][0] == theirs[key][0]:
            *_, newer = max(ours[key], theirs[key])
            for side in sides:
                own = update(targets).where(t.campaign_id == key[0], t.name == key[1])
                side.execute(own.values(model_id=newer))


def respell_holes(sides: Sides) -> None:
    """`dh-1` here and `DH-1` there are one hole, under the spelling that sorts first."""
    query = select(*holes.c["campaign_id", "folded", "name"])
    spelt = [{(c, name): (c, folded) for c, folded, name in side.execute(query)} for side in sides]
    for pair in paired(*spelt):
        (campaign_id, new), (_, old) = sorted(pair)
        side = sides[pair[1][1] == old]
        for owner, name in (
            *((table.c.campaign_id, table.c.hole) for table in (samples, hole_paths)),
            *((table.c.row_id, table.c.row_name) for table in (edits, conflicts)),
            (holes.c.campaign_id, holes.c.name),
        ):
            own = update(name.table).where(owner == campaign_id, name == old)
            side.execute(own.values({name: new}))


def join_measurements(sides: Sides, ledger: Ledger) -> None:
    """Those of one campaign that were made of the same scans, and the samples that they began."""
    pairs = paired(*map(_by_scans, sides))
    ledger.joined[measurements.name] += len(pairs)
    begun = []
    for some in in_runs(pairs, 2000):
        ours, theirs = (
            _first_samples(s, ids) for s, ids in zip(sides, zip(*some, strict=True), strict=True)
        )
        begun += [(ours[a][0], theirs[b][0]) for a, b in some if ours[a][1] == theirs[b][1]]
    join(sides, measurements, pairs, ledger)
    join(sides, samples, begun, ledger)


def _by_scans(connection: Connection) -> dict[str, str]:
    """Those that are not voided come first. An import that was undone speaks for no other."""
    undone = select(events.c.subject).where(events.c.action == "import_undone")
    counts = m.void_reason.is_(None) | m.import_id.is_(None) | m.import_id.not_in(undone)
    query = select(m.id, m.campaign_id, m.void_reason, scans.c.digest, counts).join(scans)
    live, voided = dict[str, str](), dict[str, str]()
    for (id_, campaign_id, reason), own in groupby(
        stream(connection, query.order_by(m.id)), itemgetter(0, 1, 2)
    ):
        *_, digests, counted = zip(*own, strict=True)
        likeness = digest(campaign_id, sorted(digests)) if counted[0] else id_
        (voided if reason else live)[id_] = likeness
    return live | voided


def _first_samples(connection: Connection, ids: tuple[str, ...]) -> dict[str, tuple[str, Any]]:
    """The key of the sample that each was stored under, with its campaign and first id."""
    held = dict(connection.execute(select(m.id, m.sample_key).where(among(m.id, ids))).all())
    held |= _first_values(connection, "sample_key", ids)
    became = rows.resolve(connection, held.values())
    held = {id_: became.get(key, key) for id_, key in held.items()}
    query = select(*samples.c["id", "campaign_id", "name"]).where(
        among(samples.c.id, held.values())
    )
    names = _first_values(connection, "name", tuple(held.values()))
    found = {key: (c, names.get(key, name)) for key, c, name in connection.execute(query)}
    return {id_: (key, found[key]) for id_, key in held.items()}


def _first_values(connection: Connection, field: str, ids: tuple[str, ...]) -> dict[str, Any]:
    query = select(e.row_id, e.was).where(among(e.row_id, ids), e.field == field)
    found = connection.execute(query.order_by(e.at_ms.desc(), e.id.desc()))
    return {id_: orjson.loads(was) for id_, was in found}


def assay_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(assays.c.id)))


def stream(connection: Connection, query: Executable) -> Iterator[Any]:
    with connection.execute(query.execution_options(yield_per=2000)) as found:
        yield from found
