"""Routes that import files, and that list, undo and regroup imports."""

from typing import Annotated

from fastapi import Query, UploadFile
from pydantic import Field

from app import limits
from app.api.forms import only_in_the_url
from app.api.intake import UPLOAD, takes
from app.api.routing import Caller, TheSite, new_router
from app.domain.campaign import DEFAULT_CAMPAIGN, CampaignName
from app.domain.values import Name, Value
from app.ingest import importing, past_imports
from app.ingest.grouping import Grouping, uploaded_files
from app.ingest.import_options import ImportOptions
from app.ingest.import_report import ImportReport

router = new_router(tags=["Imports"], prefix="/api/v1/imports")


class Regroup(Grouping):
    dry_run: bool = Field(False, description="Report what would be made, and store nothing")


class Import(ImportOptions, Regroup):
    campaign: CampaignName = DEFAULT_CAMPAIGN
    from_folder: bool = Field(False, description="Pass over a note or photograph even if alone")
    import_id: Name | None = Field(None, description="Of an import that these files continue")
    more_to_come: bool = Field(False, description="Until a later upload, it is not finished")


class Recent(Value):
    campaign: CampaignName = DEFAULT_CAMPAIGN
    limit: int = Field(20, ge=1, le=limits.PAGE_ROWS)


@router.post("", dependencies=[only_in_the_url(Import)])
@takes(UPLOAD)
def import_files(
    site: TheSite, caller: Caller, files: list[UploadFile], asked: Annotated[Import, Query()]
) -> ImportReport:
    """Store and score instrument files and tables. A bad file is reported; the rest load."""
    uploads = [(each.filename or "unnamed", each.file) for each in files]
    return importing.import_files(
        site,
        asked.campaign,
        uploaded_files(uploads, asked.from_folder),
        Grouping(group_by=asked.group_by, repeats=asked.repeats),
        caller,
        options=ImportOptions(**asked.model_dump(include=set(ImportOptions.model_fields))),
        dry_run=asked.dry_run,
        continuing=asked.import_id,
        more_to_come=asked.more_to_come,
    )


@router.get("")
def list_imports(site: TheSite, query: Annotated[Recent, Query()]) -> list[past_imports.PastImport]:
    """Newest first."""
    return past_imports.newest(site, query.campaign, query.limit)


@router.post("/{id}/undo")
def undo_import(site: TheSite, caller: Caller, id: str) -> past_imports.ImportUndone:
    """Void what it stored, and put back what it replaced or filled in."""
    return past_imports.undo(site, id, caller)


@router.post("/{id}/regroup")
def regroup_import(site: TheSite, caller: Caller, id: str, body: Regroup) -> ImportReport:
    """Make its stored files into samples anew, as a new import that can be undone."""
    grouping = Grouping(group_by=body.group_by, repeats=body.repeats)
    return past_imports.regroup(site, id, grouping, caller, dry_run=body.dry_run)
