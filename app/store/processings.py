"""The settings under which scans became reflectance, each set stored once under its hash."""

import hashlib
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from app.domain.campaign import CampaignSettings
from app.store.bulk import insert_tuples
from app.store.tables import processings

_FIELDS = {"max_reference_age_s", "cuts_nm", "match_nm", "panel"}


def add(connection: Connection, each: Sequence[CampaignSettings | None]) -> list[str | None]:
    # By identity: a run of scans shares one object, whose certificate may be long.
    distinct = {id(settings): settings for settings in each if settings}
    rows = {key: _row(settings) for key, settings in distinct.items()}
    insert_tuples(connection, processings, sorted(set(rows.values())), or_skip=True)
    return [rows[id(settings)][0] if settings else None for settings in each]


def get(connection: Connection, ids: Iterable[str | None]) -> dict[str | None, CampaignSettings]:
    rows = connection.execute(select(processings).where(processings.c.id.in_({*filter(None, ids)})))
    return {row.id: CampaignSettings.model_validate_json(row.settings) for row in rows}


def _row(settings: CampaignSettings) -> tuple[str, str]:
    text = settings.model_dump_json(include=_FIELDS)
    return hashlib.sha256(text.encode()).hexdigest()[:16], text
