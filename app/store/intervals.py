"""Reading samples as intervals: by hole, by key, or by where they lie."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Select,
    and_,
    case,
    exists,
    func,
    null,
    select,
    true,
    union_all,
)

from app.domain.campaign import Campaign
from app.domain.hold import Moment, hold_on
from app.domain.interval import Interval, Standing, best_grade
from app.domain.sample import SIMULATED_PREFIX
from app.domain.spelling import fold
from app.domain.target import COPPER
from app.store import decisions
from app.store import minerals as mineral_store
from app.store.assays import IS_GRADE
from app.store.bulk import among
from app.store.samples import is_live
from app.store.tables import assays, hole_paths, holes, measurements, minerals, results, samples

s, m, r, a, p = samples.c, measurements.c, results.c, assays.c, hole_paths.c

_SCANNED = and_(m.sample_key == s.id, m.kind == "spectrum", m.void_reason.is_(None))
_ASSAYED = and_(a.campaign_id == s.campaign_id, a.analyte == COPPER, a.sample_key == s.id, IS_GRADE)
# Standards, blanks and duplicates add no length.
_IS_ROCK = and_(s.purpose == "sample", case((m.id.is_not(None), true()), else_=is_live()))
_MIDDLE = (s.from_m + s.to_m) / 2
_ON_PIECE = and_(
    *(s.campaign_id == p.campaign_id, s.hole == p.hole),
    *(s.from_m < p.to_m, p.from_m <= _MIDDLE, p.to_m > _MIDDLE),
)
_ALONG = [
    start + step * (_MIDDLE - p.from_m)
    for start, step in ((p.x, p.east), (p.y, p.north), (p.z, p.up))
]
# Places in a row of `_select`. Thousands are read by number much sooner than by name.
_NAME, _LAB, _DECISION, _SCAN, _STATUS, _VALUE, _MODEL = 1, 8, 10, 11, 12, 13, 16
_CHOSEN, _SIMULATED, _PURPOSE, _CONDITION, _TAKEN, _INSTRUMENT, _MINERALS = range(17, 24)


class Box(NamedTuple):
    """The least and the greatest of each coordinate. The greatest elevation lies outside it."""

    x: tuple[float | None, float | None]
    y: tuple[float | None, float | None]
    z: tuple[float, float]


def in_holes(
    connection: Connection, campaign: Campaign, names: Collection[str] | None = None
) -> Iterator[Interval]:
    """By hole and depth, with any stored minerals. Positions are the samples' own."""
    query = _select(campaign, samples, samples, with_minerals=True).where(
        *(s.campaign_id == campaign.id, s.hole.is_not(None), _IS_ROCK),
        *(s.from_m.is_not(None), s.to_m.is_not(None)),
    )
    if names is not None:
        query = query.where(among(s.hole, names))
    query = query.order_by(s.hole, s.from_m, s.to_m, s.id).execution_options(yield_per=2000)
    return _intervals(campaign, connection.execute(query))


def of_sample(connection: Connection, campaign: Campaign, key: str) -> Interval:
    """Whatever its purpose."""
    query = _select(campaign, samples, samples, with_minerals=True).where(s.id == key)
    return next(_intervals(campaign, connection.execute(query).all()))


def campaign_id(connection: Connection, key: str) -> str | None:
    found: str | None = connection.scalar(select(s.campaign_id).where(s.id == key))
    return found


def within(
    connection: Connection, campaign: Campaign, box: Box, hole: str | None, limit: int
) -> list[Interval] | None:
    """Those whose middle is in the box, without minerals; None if there are over `limit`."""
    low, high = box.z
    end_z = p.z + p.up * (p.to_m - p.from_m)
    crossing = (p.z >= low) | (end_z >= low), (p.z < high) | (end_z < high)
    in_hole = select(s.id, *(each.label(axis) for each, axis in zip(_ALONG, "xyz", strict=True)))
    in_hole = in_hole.join_from(hole_paths, samples, _ON_PIECE)
    in_hole = in_hole.where(p.campaign_id == campaign.id, *crossing)
    apart = select(s.id, s.x, s.y, s.z).where(
        *(s.campaign_id == campaign.id, s.z.is_not(None), s.x.is_not(None), s.y.is_not(None)),
        ~exists().where(_ON_PIECE),
    )
    if hole:
        named = select(holes.c.name).where(holes.c.campaign_id == campaign.id)
        named = named.where(holes.c.folded.contains(fold(hole), autoescape=True))
        in_hole, apart = in_hole.where(p.hole.in_(named)), apart.where(s.hole.in_(named))
    parts = [part.where(*_inside(box, *part.selected_columns[1:])) for part in (in_hole, apart)]
    found = union_all(*parts).limit(limit + 1).cte("found").prefix_with("MATERIALIZED")
    query = _select(campaign, found.join(samples, s.id == found.c.id), found).add_columns(_IS_ROCK)
    rows = sorted(connection.execute(query).all(), key=itemgetter(0))
    if len({row[0] for row in rows}) > limit:
        return None
    return list(_intervals(campaign, [row[:-1] for row in rows if row[-1]]))


def an_elevation(connection: Connection, campaign: Campaign) -> float | None:
    """Of a sample that was lately scanned or, failing that, of any."""
    latest = select(m.sample_key).where(m.campaign_id == campaign.id).order_by(m.id.desc())
    keys = connection.scalars(latest.limit(20)).all()
    along = select(_ALONG[2]).where(_ON_PIECE)
    lately = along.correlate(samples).scalar_subquery()
    for query in (
        select(lately).where(among(s.id, keys), lately.is_not(None)).order_by(s.id.desc()),
        along.where(p.campaign_id == campaign.id),
        select(s.z).where(s.campaign_id == campaign.id, s.z.is_not(None)),
    ):
        if (found := connection.scalar(query.limit(1))) is not None:
            return float(found)
    return None


def _inside(box: Box, x: Any, y: Any, z: Any) -> Iterator[ColumnElement[bool]]:
    yield from (z >= box.z[0], z < box.z[1])
    for column, (least, most) in ((x, box.x), (y, box.y)):
        if least is not None:
            yield column >= least
        if most is not None:
            yield column <= most


def _select(
    campaign: Campaign, source: FromClause, placed: FromClause, *, with_minerals: bool = False
) -> Select[Any]:
    """One row for each scan of a sample, or one if it has none."""
    joined = source.outerjoin(measurements, _SCANNED).outerjoin(results, decisions.GRADE_ON_SHOW)
    joined = joined.outerjoin(assays, _ASSAYED)
    if with_minerals:
        joined = joined.outerjoin(minerals, mineral_store.NAMED)
    query: Select[Any] = select(
        *(s.id, s.name, s.hole, s.from_m, s.to_m, *placed.c["x", "y", "z"]),
        *(a.value_pct, func.nullif(a.qualifier, ""), decisions.decision(campaign)),
        *(m.id, r.status, r.value, r.low, r.high, func.nullif(r.model_id, "")),
        *(s.chosen_measurement, m.simulated, m.purpose, m.condition, m.taken_at, m.instrument),
        *(mineral_store.FIELDS if with_minerals else [null()]),
    )
    return query.select_from(joined)


def _intervals(campaign: Campaign, rows: Iterable[Sequence[Any]]) -> Iterator[Interval]:
    for _, own in groupby(rows, itemgetter(0)):
        scans = {row[_SCAN]: row for row in own}
        row, *others = scans.values()
        if others:
            row = max(scans.values(), key=_standing)
        count = len(scans) if row[_SCAN] else 0
        simulated = campaign.simulated or row[_SIMULATED] or row[_NAME].startswith(SIMULATED_PREFIX)
        fields: tuple[Any, ...] = (
            *row[:_CHOSEN],
            *(count, count > 0 and row[_CHOSEN] == row[_SCAN], simulated),
            *best_grade(row[_LAB], row[_VALUE]),
            _hold(campaign, row) if campaign.holds else None,
            mineral_store.of_row(row[_MINERALS:]),
        )
        yield Interval(*fields)


def _hold(campaign: Campaign, row: Sequence[Any]) -> str | None:
    if row[_LAB] is not None or row[_STATUS] != "ok" or row[_DECISION] in ("ore", "waste"):
        return None
    hold = hold_on(campaign.holds, Moment(row[_SCAN], row[_TAKEN], row[_INSTRUMENT]), row[_MODEL])
    return hold.reason if hold else None


def _standing(row: Sequence[Any]) -> Standing:
    id_, status = row[_SCAN], row[_STATUS]
    original = row[_PURPOSE] == "sample" and row[_CONDITION] is None
    return Standing(id_ == row[_CHOSEN], status == "ok", status != "bad_scan", original, id_)


def own_degrees(connection: Connection, campaign_id: str) -> dict[str, tuple[float, float]]:
    """The longitude and latitude that samples were given, by key."""
    query = select(s.id, s.longitude, s.latitude).where(s.campaign_id == campaign_id)
    rows = connection.execute(query.where(s.longitude.is_not(None), s.latitude.is_not(None)))
    return {key: (longitude, latitude) for key, longitude, latitude in rows}
