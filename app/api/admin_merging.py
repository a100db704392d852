"""Admin routes for backups, merges and their conflicts."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Query, Request, UploadFile
from pydantic import AfterValidator, Field, StringConstraints

from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, new_router
from app.domain.conflict import Conflict
from app.domain.values import Value
from app.ingest.grouping import printable
from app.workspace import dated_backups
from app.workspace.dated_backups import BackupStatus, Keeper
from app.workspace.merging import settling
from app.workspace.merging.merge import MergeOptions
from app.workspace.merging.running import MergeRun, Merges

router = new_router(tags=["Admin: backups and merging"], prefix="/api/v1/admin")


def _merges(request: Request) -> Merges:
    merges: Merges = request.app.state.merges
    return merges


def _keeper(request: Request) -> Keeper:
    keeper: Keeper = request.app.state.keeper
    return keeper


TheMerges = Annotated[Merges, Depends(_merges)]
TheKeeper = Annotated[Keeper, Depends(_keeper)]
# Windows's "Copy as path" puts quotes around it.
LocalPath = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=1000, pattern=r"^[^\x00-\x1f]*$"
    ),
    AfterValidator(lambda text: text.strip('"')),
]


class LocalBackup(MergeOptions):
    path: LocalPath = Field(
        description="The backup's whole path on the computer that runs Orelight"
    )


class BackupFolder(Value):
    folder: LocalPath | None = Field(description="On the computer that runs Orelight; null to stop")


@router.post("/merges", status_code=202)
def merge_backup(merges: TheMerges, caller: Caller, body: LocalBackup) -> MergeRun:
    """Start merging a backup of any size. Follow it at /api/v1/admin/merges/{id}."""
    return merges.of_file(Path(body.path), body, caller)


@router.post("/merges/upload", status_code=202, dependencies=[only_in_the_url(MergeOptions)])
@takes(UPLOAD)
def merge_upload(
    merges: TheMerges, caller: Caller, file: UploadFile, options: Annotated[MergeOptions, Query()]
) -> MergeRun:
    """Start merging a backup that is small enough to upload."""
    return merges.of_upload(printable(file.filename or "backup"), file.file, options, caller)


@router.get("/merges")
def list_merges(merges: TheMerges) -> list[MergeRun]:
    """The latest since the service started, newest first."""
    return merges.every()


@router.get("/merges/{id}")
def get_merge(merges: TheMerges, id: str) -> MergeRun:
    return merges.get(id)


@router.post("/merges/{id}/cancel")
def cancel_merge(merges: TheMerges, id: str) -> MergeRun:
    """Unless it has already been stored, nothing of it stays."""
    return merges.cancel(id)


@router.get("/conflicts")
def list_conflicts(
    site: TheSite,
    settled: bool = False,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> settling.ConflictList:
    """What merges decided by rule, in every campaign."""
    return settling.listed(site, settled=settled, limit=limit, offset=offset)


@router.post("/conflicts/{id}/settle")
def settle_conflict(site: TheSite, caller: Caller, id: str, body: settling.Settlement) -> Conflict:
    return settling.settle(site, id, body, caller)


@router.get("/backups")
def backup_status(keeper: TheKeeper) -> BackupStatus:
    """Where the dated backups go, and how old the last one is."""
    return keeper.status()


@router.put("/backups")
def choose_backup_folder(
    site: TheSite, keeper: TheKeeper, caller: Caller, body: BackupFolder
) -> BackupStatus:
    """The first backup starts at once."""
    dated_backups.choose(site, None if body.folder is None else Path(body.folder), caller)
    if body.folder:
        keeper.back_up_now()
    return keeper.status()


@router.post("/backups", status_code=202)
def back_up_now(keeper: TheKeeper) -> BackupStatus:
    """Start one more dated backup."""
    keeper.back_up_now()
    return keeper.status()


@router.post("/backups/cancel")
def cancel_backup(keeper: TheKeeper) -> BackupStatus:
    """Stop the backup under way. No file of it stays."""
    keeper.cancel()
    return keeper.status()
