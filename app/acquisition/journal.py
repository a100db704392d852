"""Keeping each press of Scan in the database, so that a restart drops no sample."""

from typing import cast

from app.acquisition.state import Phase, Run
from app.domain.sample import Sample
from app.store import acquisitions, campaigns, measurements
from app.store.acquisitions import AcquisitionRow
from app.store.database import Connection


def keep(connection: Connection, station: str, run: Run) -> None:
    request = {
        "sample": run.sample.model_dump(exclude_none=True),
        "total": run.total,
        "condition": run.condition,
        "files": dict(run.files),
    }
    acquisitions.put(
        connection,
        AcquisitionRow(
            run.id, run.campaign.id, station, run.author, run.phase, run.message, request
        ),
    )


def unfinished(connection: Connection, station: str) -> list[Run]:
    """The presses that did not end well since the last that did, oldest first, without scans."""
    runs: list[Run] = []
    for row, campaign_name in acquisitions.presses(connection, station):
        if row.state == "done":
            runs = []
            continue
        request = row.request
        runs.append(
            Run(
                campaigns.get(connection, campaign_name),
                Sample(**request["sample"]),
                request["total"],
                row.author,
                request["condition"],
                row.id,
                cast(Phase, row.state),
                row.message,
                files=request["files"],
            )
        )
    return runs


def interrupted(connection: Connection, campaign_id: str, after_id: str) -> Sample | None:
    """The bag of the campaign's last press, if that came after this measurement and stored none."""
    row = acquisitions.last_press(connection, campaign_id)
    if row and row.id > after_id and row.state in ("cancelled", "failed"):
        return None if measurements.get(connection, [row.id]) else Sample(**row.request["sample"])
    return None
