"""What must hold of any database, and may not once it has the rows of two."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, count, groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    Connection,
    Table,
    and_,
    delete,
    exists,
    false,
    func,
    or_,
    select,
    tuple_,
    update,
)

from app.domain.campaign import Campaign
from app.domain.sample import IDENTITY, SIMULATED_PREFIX, SampleRecord, joined
from app.domain.spelling import fold
from app.domain.target import kind_of
from app.domain.versions import Values
from app.errors import ConflictError
from app.runs import in_runs
from app.store import holes as hole_store
from app.store import samples as sample_store
from app.store.assays import IS_GRADE
from app.store.bulk import among
from app.store.decisions import IS_SHOWN
from app.store.merging import keys, rows
from app.store.merging.ledger import Found, Ledger, digest, stamp
from app.store.merging.matching import paired, stream
from app.store.tables import (
    assays,
    campaigns,
    dispatches,
    hole_paths,
    holes,
    measurements,
    minerals,
    results,
    samples,
    scans,
    targets,
)

s, m, a, r = samples.c, measurements.c, assays.c, results.c
_ONE_RESULT = ("sample_key", "analyte", "role", "value_pct", "qualifier", "method", "file_id")


def namesakes(connection: Connection) -> Iterator[list[SampleRecord]]:
    """The live samples that share an id."""
    shared = select(s.campaign_id, s.name).group_by(s.campaign_id, s.name)
    among_shared = tuple_(s.campaign_id, s.name).in_(shared.having(func.count() > 1))
    query = rows.SAMPLE_RECORDS.where(among_shared, sample_store.is_live())
    found = stream(connection, query.order_by(s.campaign_id, s.name, s.id))
    for _, own in groupby(found, itemgetter(1, 2)):
        if len(group := [SampleRecord(*row) for row in own]) > 1:
            yield group


def sharing(connection: Connection) -> dict[str, str]:
    """For each sample that shares its id, the key of the oldest that it shares it with."""
    return {each.id: group[0].id for group in namesakes(connection) for each in group}


def join_samples(connection: Connection, apart: Sequence[dict[str, str]], ledger: Ledger) -> None:
    """Samples of one id join unless they contradict. `apart` is each side's `sharing` before."""
    pairs = []
    for group in namesakes(connection):
        if any(len({own.get(each.id, each.id) for each in group}) == 1 for own in apart):
            continue
        distinct: list[SampleRecord] = []
        for each in group:
            for index, earlier in enumerate(distinct):
                if both := joined(earlier, each):
                    distinct[index] = both
                    pairs.append((earlier.id, each.id))
                    break
            else:
                distinct.append(each)
        for each in distinct[1:]:
            if not any(own.get(each.id, 0) == own.get(group[0].id, 1) for own in apart):
                told = (
                    {name: getattr(one, name) for name in IDENTITY} for one in (distinct[0], each)
                )
                found = Found(
                    "shared_id", samples, (each.id,), next(told), next(told), digest(each.name)
                )
                ledger.conflicts.append(found)
    ledger.joined[samples.name] += len(pairs)
    keys.join(connection, samples, pairs, ledger)


def trace_holes(connection: Connection, keys: Collection[tuple[str, ...]]) -> None:
    """Work out the paths of holes that are new or have changed."""
    for campaign_id, own in groupby(sorted(keys), itemgetter(0)):
        names = [name for _, name in own]
        p = hole_paths.c
        connection.execute(
            delete(hole_paths).where(p.campaign_id == campaign_id, among(p.hole, names))
        )
        collared = hole_store.collared(connection, campaign_id, names)
        hole_store.put(connection, campaign_id, list(collared.values()))


def refuse_mixed_grids(connection: Connection) -> None:
    h = holes.c
    query = select(campaigns.c.name, func.min(h.crs), func.max(h.crs)).join(holes)
    for name, one, other in connection.execute(query.group_by(campaigns.c.name)).all():
        if one != other:
            raise ConflictError(
                f"Some collars in {name!r} would be in {one} and others in {other}. "
                "Load one side's collars again in the other's grid, or rename its campaign.",
                "other_crs",
            )


def join_assays(connection: Connection, held: Sequence[set[str]], ledger: Ledger) -> None:
    """The same line of a sheet, loaded on both sides. `held` is each side's assays before."""
    query = select(a.id, *a[_ONE_RESULT]).order_by(a.ended_at.is_not(None), a.id)
    likeness = {row[0]: digest(*row[1:]) for row in stream(connection, query)}
    pairs = paired(*({id_: each for id_, each in likeness.items() if id_ in own} for own in held))
    ledger.joined[assays.name] += len(pairs)
    keys.join(connection, assays, pairs, ledger)


def leave_one_grade(connection: Connection, ledger: Ledger) -> None:
    """The one that was loaded last stands, and the others end."""
    one = (a.sample_key, a.analyte)
    rivals = select(*one).where(IS_GRADE).group_by(*one).having(func.count() > 1)
    query = select(assays).where(IS_GRADE, tuple_(*one).in_(rivals))
    found = connection.execute(query.order_by(*one, a.created_at, a.id)).all()
    for _, own in groupby(found, lambda row: (row.sample_key, row.analyte)):
        *earlier, last = own
        for row in earlier:
            _set(connection, assays, row.id, {"ended_at": last.created_at}, ledger)
            kept, other = (
                {n: getattr(x, n) for n in ("value_pct", "qualifier")} for x in (last, row)
            )
            if kept != other:
                ledger.conflicts.append(
                    Found("assay", assays, (row.id,), kept, other, digest(kept))
                )


def count_scans_once(connection: Connection, ledger: Ledger) -> None:
    """Of measurements that average some of the same scans, the one with the most stands."""
    twice = select(scans.c.digest).group_by(scans.c.digest).having(func.count() > 1)
    sharers = select(scans.c.measurement_id).where(scans.c.digest.in_(twice)).correlate(None)
    query = select(m.id, m.campaign_id, scans.c.digest).join(scans)
    digests = defaultdict(set)
    for id_, *scan in stream(connection, query.where(m.id.in_(sharers), m.void_reason.is_(None))):
        digests[id_].add(tuple(scan))
    holder: dict[Any, str] = {}
    for id_ in sorted(digests, key=lambda id_: (-len(digests[id_]), id_)):
        if not (others := sorted({holder[scan] for scan in digests[id_] if scan in holder})):
            holder |= dict.fromkeys(digests[id_], id_)
            continue
        reason = "After a merge, another measurement has some of the same scans"
        _set(connection, measurements, id_, {"void_reason": reason}, ledger)
        kept, other = {"measurement": others[0]}, {"measurement": id_}
        ledger.conflicts.append(Found("same_scans", measurements, (id_,), kept, other, digest()))


def part_dispatch_names(connection: Connection, ledger: Ledger) -> None:
    """Two pits name their dispatches by the same days, and a name must find one."""
    found = connection.execute(select(*dispatches.c["id", "campaign_id", "name"])).all()
    taken: set[tuple[str, str]] = set()
    for id_, campaign_id, name in sorted(map(tuple, found)):
        names = chain([name], (f"{name} ({number})" for number in count(2)))
        free = next(each for each in names if (campaign_id, fold(each)) not in taken)
        taken.add((campaign_id, fold(free)))
        if free != name:
            _set(connection, dispatches, id_, {"name": free}, ledger)


def follow_samples(connection: Connection, only_id: str | None = None) -> None:
    """A measurement from one side takes on what the other side has said of its sample."""
    own = update(measurements).where(s.id == m.sample_key, *([m.id == only_id] if only_id else []))
    repeated = and_(m.purpose == "duplicate", s.purpose == "sample")
    connection.execute(own.where(m.purpose != s.purpose, ~repeated).values(purpose=s.purpose))
    made_up = func.substr(s.name, 1, len(SIMULATED_PREFIX)) == SIMULATED_PREFIX
    connection.execute(own.where(made_up, ~m.simulated).values(simulated=True))


def show_one_result(connection: Connection) -> None:
    """Of those that either side showed for the present revision: the active model's or the last."""
    outdated = exists().where(m.id == r.measurement_id, m.revision != r.revision)
    connection.execute(update(results).where(IS_SHOWN, outdated).values(shown=False))
    one = (r.measurement_id, r.target)
    several = select(*one).where(IS_SHOWN).group_by(*one).having(func.count() > 1).correlate(None)
    t = targets.c
    active = exists().where(t.campaign_id == m.campaign_id, t.model_id == r.model_id)
    query = select(*one, active, r.created_at, r.model_id, r.revision).join(measurements)
    query = query.where(IS_SHOWN, tuple_(*one).in_(several)).order_by(*one)
    hidden = [
        (model_id, id_, revision)
        for _, own in groupby(stream(connection, query), itemgetter(0, 1))
        for id_, *_, model_id, revision in sorted(map(tuple, own))[:-1]
    ]
    for some in in_runs(hidden, 2000):
        rows.write(connection, results, dict.fromkeys(some, ({"shown": True}, {"shown": False})))


def leave_one_naming(connection: Connection, present_method: Callable[[], str]) -> int:
    """Of a spectrum's minerals, those of today's method if a side has them. Counts what goes."""
    n, rival = minerals.c, minerals.alias().c
    same = (rival.measurement_id == n.measurement_id, rival.revision == n.revision)
    if not connection.scalar(select(1).where(*same, rival.method > n.method).limit(1)):
        return 0
    present = present_method()
    beaten = exists().where(*same, (rival.method == present) | (rival.method > n.method))
    return connection.execute(delete(minerals).where(n.method != present, beaten)).rowcount


def count_outdated(connection: Connection, campaign: Campaign) -> int:
    """The measurements that don't show the result of each active model."""
    lacking = [
        (m.kind == kind_of(name))
        & ~exists().where(
            r.model_id == target.model, r.measurement_id == m.id, r.revision == m.revision, IS_SHOWN
        )
        for name, target in campaign.targets.items()
        if target.model
    ]
    own = (m.campaign_id == campaign.id, m.void_reason.is_(None), or_(false(), *lacking))
    return connection.execute(
        select(func.count()).select_from(measurements).where(*own)
    ).scalar_one()


def _set(connection: Connection, table: Table, id_: str, values: Values, ledger: Ledger) -> None:
    was = connection.execute(select(*table.c[*values]).where(table.c.id == id_)).one()
    stamp(connection, table, (id_,), was._asdict(), values)
    connection.execute(update(table).where(table.c.id == id_).values(values))
    ledger.changed[table.name].add((id_,))
