"""Where the Import page may cut a large folder into several uploads."""

from dataclasses import dataclass
from itertools import groupby

from app.api.router import Router
from app.api.routing import Route
from app.ingest.grouping import Grouping, SourceFile, grouped
from app.ingest.import_report import Failure
from drivers.formats.names import sample_name
from drivers.formats.reading import partner_names

router = Router(include_in_schema=False, route_class=Route)


class Folder(Grouping):
    names: list[str]


@dataclass(frozen=True)
class Plan:
    pieces: list[list[str]]
    """Uploaded in any combination, they give the samples that the whole folder would."""
    failed: list[Failure]


@router.post("/import/groups")
def plan(folder: Folder) -> Plan:
    grouping = Grouping(group_by=folder.group_by, repeats=folder.repeats)
    groups = grouped((SourceFile(name, bytes) for name in folder.names), grouping)
    # Sent apart from their neighbours, these might pass for a sample.
    failed = [Failure(f.name, each.problem) for each in groups if each.problem for f in each.files]
    runs = [[file.name for file in each.files] for each in groups if not each.problem]
    pieces: list[list[str]] = []
    for _, alike in groupby(runs, key=lambda run: sample_name(run[0])):
        # A run sent alone would take the series' name as its id, so runs go in twos or threes.
        series = list(alike)
        for index, run in enumerate(series):
            if index % 2 or 0 < index == len(series) - 1:
                pieces[-1] += run
            else:
                pieces.append(run)
    # A library's header is in no group, and goes with the file that reads it.
    headers = set(folder.names).difference(*pieces, (failure.file for failure in failed))
    for piece in pieces if headers else ():
        piece += [other for name in piece for other in partner_names(name) if other in headers]
    return Plan(pieces, failed)
