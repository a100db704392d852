"""Drill holes. One is on record from the first sample that names it."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, insert, select

from app.domain.spelling import fold
from app.store.bulk import among, listed
from app.store.tables import holes

h = holes.c
_ALIKE = select(h.folded, h.name).where(
    h.campaign_id == bindparam("campaign"), among(h.folded, bindparam("names"))
)


def ensure(connection: Connection, campaign_id: str, names: Collection[str]) -> dict[str, str]:
    """Each name as its hole is spelt on record, so that `dh-1` and `DH-1` are one hole."""
    if not names:
        return {}
    asked = {"campaign": campaign_id, "names": listed({*map(fold, names)})}
    found = connection.execute(_ALIKE, asked).all()
    exact, spelt = {name for _, name in found}, dict(found)
    new: dict[str, str] = {}
    for name in names:
        if fold(name) not in spelt:
            spelt[fold(name)] = new[fold(name)] = name
    if new:
        rows = [{"campaign_id": campaign_id, "name": n, "folded": f} for f, n in new.items()]
        connection.execute(insert(holes), rows)
    return {name: name if name in exact else spelt[fold(name)] for name in names}
