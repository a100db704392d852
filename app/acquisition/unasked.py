"""Files that came while no sample was waiting. Each is stored alone, under its own name."""

from collections.abc import Collection, Sequence

from app.acquisition.state import UnaskedFile
from app.change import changing
from app.domain.campaign import DEFAULT_CAMPAIGN
from app.domain.events import Actor, FilesImported
from app.domain.sample import Sample
from app.errors import ConflictError
from app.ingest.averaging import RawScan, measurement_of, raw_scan
from app.ingest.grouping import own_name
from app.ingest.recording import record
from app.site import Site
from app.store import acquisitions, measurements, scans, search
from app.store.acquisitions import UNASKED, AcquisitionRow
from app.store.scanned import FOLDER
from drivers.formats.names import is_panel


def store(site: Site, station: str, readings: Sequence[RawScan]) -> list[UnaskedFile]:
    """Those that are in no campaign yet, into the one that was last scanned into."""
    with site.read() as connection:
        known = scans.known_files(connection, [each.original.digest for each in readings])
        new = [each for each in readings if each.original.digest not in known]
        if not new:
            return []
        pressed = [name for _, name in acquisitions.presses(connection, station)]
        last = pressed[-1] if pressed else search.last_campaign(connection, "folder")
    campaign = site.campaign(last or DEFAULT_CAMPAIGN)
    if campaign.archived:
        campaign = site.campaign(DEFAULT_CAMPAIGN)
    singles = [
        measurement_of(campaign, Sample(sample_id=own_name(each.original.name)), "folder", [each])
        for each in new
    ]
    with changing(site, Actor(FOLDER)) as change:
        stored = record(change, change.campaign(campaign.name), singles)
        change.record(campaign, FilesImported(campaign.name, len(stored)))
        files = [UnaskedFile(each.id, each.originals[0].name) for each in stored]
        files = [each for each in files if not is_panel(each.name)]
        acquisitions.add(
            change.connection,
            (
                AcquisitionRow(f.id, campaign.id, station, FOLDER, UNASKED, None, {"file": f.name})
                for f in files
            ),
        )
    return files


def waiting(site: Site, station: str) -> list[UnaskedFile]:
    """Those that nobody has yet given to a sample or dismissed, oldest first."""
    with site.read() as connection:
        rows = acquisitions.unasked(connection, station)
    return [UnaskedFile(row.id, row.request["file"]) for row in rows]


def dismiss(site: Site, ids: Collection[str]) -> None:
    with site.write() as connection:
        acquisitions.remove(connection, ids)


def read(site: Site, ids: Sequence[str]) -> dict[str, RawScan]:
    """Their scans again, by their measurements' ids."""
    with site.read() as connection:
        rows, stored = measurements.get(connection, ids), scans.of(connection, ids)
        contents = scans.contents(connection, (each.file_id for each in stored))
    if len(rows) < len({*ids}) or any(row.void_reason for row in rows.values()):
        raise ConflictError("One of these files has been voided meanwhile.", "changed_meanwhile")
    return {
        s.measurement_id: raw_scan(
            s.name, contents[s.file_id], s.read(contents[s.file_id], "folder")
        )
        for s in stored
    }
