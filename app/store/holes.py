"""Drill holes. One is on record from the first sample that names it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, select, update

from app.domain.hole import Hole
from app.domain.spelling import fold
from app.store.bulk import among, insert_tuples, keyed, listed
from app.store.samples import is_live
from app.store.tables import hole_paths, holes, samples

h = holes.c
_COLLAR = ("x", "y", "z", "depth_m", "surveys", "crs")
_ALIKE = select(h.folded, h.name).where(
    h.campaign_id == bindparam("campaign"), keyed(h.folded, "names")
)


def ensure(connection: Connection, campaign_id: str, names: Collection[str]) -> dict[str, str]:
    """Each name as its hole is spelt on record, so that `dh-1` and `DH-1` are one hole."""
    if not names:
        return {}
    found = spelt(connection, campaign_id, names)
    new: dict[str, str] = {}
    for name in names:
        if name not in found:
            found[name] = new.setdefault(fold(name), name)
    if new:
        no_collar = (None,) * len(_COLLAR)
        insert_tuples(connection, holes, [(campaign_id, n, f, *no_collar) for f, n in new.items()])
    return found


def spelt(connection: Connection, campaign_id: str, names: Collection[str]) -> dict[str, str]:
    """As `ensure`, but a name that is not on record is left out."""
    asked = {"campaign": campaign_id, "names": listed({*map(fold, names)})}
    found = connection.execute(_ALIKE, asked).all()
    exact, alike = {name for _, name in found}, dict(found)
    return {n: n if n in exact else alike[fold(n)] for n in names if fold(n) in alike}


def collared(
    connection: Connection, campaign_id: str, names: Iterable[str | None] | None = None
) -> dict[str, Hole]:
    """Those that have a collar, of all or of these exact names."""
    query = select(h.name, *h[_COLLAR])
    query = query.where(h.campaign_id == campaign_id, h.x.is_not(None))
    rows = connection.execute(query if names is None else query.where(among(h.name, names)))
    return {
        name: Hole(name, x, y, z, depth_m, tuple(map(tuple, surveys or ())), crs)
        for name, x, y, z, depth_m, surveys, crs in rows
    }


def crs_of(connection: Connection, campaign_id: str) -> str | None:
    query = select(h.crs).where(h.campaign_id == campaign_id, h.x.is_not(None)).limit(1)
    crs: str | None = connection.scalar(query)
    return crs


def put(connection: Connection, campaign_id: str, new: Sequence[Hole]) -> None:
    """Give holes that are on record their collars, surveys and paths."""
    if not new:
        return
    own = update(holes).where(h.campaign_id == campaign_id, h.name == bindparam("own"))
    connection.execute(own, [{"own": e.name} | {f: vars(e)[f] for f in _COLLAR} for e in new])
    _forget_paths(connection, campaign_id, [each.name for each in new])
    rows = [(campaign_id, each.name, *piece) for each in new for piece in _pieces(each)]
    insert_tuples(connection, hole_paths, rows)


def remove_collar(connection: Connection, campaign_id: str, name: str) -> None:
    blank = dict.fromkeys(_COLLAR)
    connection.execute(update(holes).where(h.campaign_id == campaign_id, h.name == name), blank)
    _forget_paths(connection, campaign_id, [name])


def listing(
    connection: Connection, campaign_id: str, search: str | None, after: str | None, limit: int
) -> tuple[Sequence[Any], int, int]:
    """Some holes by name, each with its samples' count and depth; then how many match, and how
    many of those have a collar."""
    s = samples.c
    own = (s.campaign_id == h.campaign_id, s.hole == h.name, s.purpose == "sample", is_live())
    wanted = [h.campaign_id == campaign_id, h.x.is_not(None) | select(1).where(*own).exists()]
    if search:
        wanted.append(h.folded.contains(fold(search), autoescape=True))
    figures = (
        select(each).where(*own).scalar_subquery() for each in (func.count(), func.max(s.to_m))
    )
    query = select(h.name, *figures).where(*wanted, h.name > (after or ""))
    rows = connection.execute(query.order_by(h.name).limit(limit)).all()
    total, placed = connection.execute(select(func.count(), func.count(h.x)).where(*wanted)).one()
    return rows, total, placed


def _forget_paths(connection: Connection, campaign_id: str, names: Sequence[str]) -> None:
    p = hole_paths.c
    connection.execute(delete(hole_paths).where(p.campaign_id == campaign_id, among(p.hole, names)))


def _pieces(hole: Hole) -> list[list[float]]:
    knots_m = hole.knots_m()
    points = hole.at(knots_m)
    # Rounded, so that a vertical hole's samples lie at exactly the elevations that one expects.
    steps = (np.diff(points, axis=0) / np.diff(knots_m)[:, None]).round(12)
    pieces: list[list[float]] = np.column_stack(
        [knots_m[:-1], knots_m[1:], points[:-1], steps]
    ).tolist()
    return pieces


def sampled_to_m(connection: Connection, campaign_id: str) -> dict[str, float | None]:
    s = samples.c
    query = select(s.hole, func.max(s.to_m)).where(s.campaign_id == campaign_id, is_live())
    return dict(connection.execute(query.where(s.hole.is_not(None)).group_by(s.hole)).all())
