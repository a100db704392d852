"""Reading an import's files, one group at a time. A bad file is reported and the rest load."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from app.domain.campaign import Campaign
from app.domain.sample import Sample
from app.domain.target import SONAR
from app.domain.values import checked
from app.errors import ConflictError, InvalidError
from app.ingest.candidates import Candidate, Repeat, file_repeat
from app.ingest.grouping import Group, Grouping, SourceFile
from app.ingest.import_options import ImportOptions
from app.ingest.import_report import ImportReport
from app.ingest.recording import refuse_real_scans
from app.ingest.tables import TableFile, candidates_in
from app.site import Site
from drivers.errors import FileFormatError
from drivers.formats.reading import read_spectra
from drivers.formats.table import Table
from drivers.scan import Scan
from models.model import PERCENT_MEDIAN

BAD_FILE = (FileFormatError, InvalidError, ConflictError, OSError)


def candidates_of(
    site: Site,
    campaign: Campaign,
    group: Group,
    grouping: Grouping,
    options: ImportOptions,
    report: ImportReport,
) -> Iterator[Candidate]:
    repeats: list[Repeat] = []
    for source in group.files:
        try:
            if group.problem:
                raise InvalidError(group.problem)
            found = _read(source, options)
            if isinstance(found, TableFile):
                bands = site.model(str(campaign.model_of(SONAR))).card.bands
                yield from candidates_in(found, grouping, options, bands, report)
            else:
                refuse_real_scans(campaign)
                repeats.append(found)
        except BAD_FILE as error:
            report.fail(source.name, error)
    if repeats:
        try:
            yield Candidate(checked(Sample, {"sample_id": group.sample_id}), repeats)
        except InvalidError as error:
            for each in repeats:
                report.fail(each.raw.original.name, error)


def _read(source: SourceFile, options: ImportOptions) -> Repeat | TableFile:
    content, partners = source.read(), {}

    def partner(name: str) -> bytes | None:
        if found := source.partner and source.partner(name):
            partners[name] = found
        return found

    read = partial(read_spectra, source.name, content, sheet=options.sheet, partner=partner)
    found = read(scale=options.scale)
    if isinstance(found, Scan):
        return file_repeat(source.name, content, found)
    # The scale that was given for one file of a folder must not spoil the others.
    if options.scale not in (None, "reflectance", "absorbance") and any(map(_is_fractions, found)):
        found = read()
        assert not isinstance(found, Scan)
    return TableFile(source.name, content, found, partners)


def _is_fractions(table: Table) -> bool:
    if table.wavelengths_nm is None or not table.ids:
        return False
    return bool(np.nanmedian(table.written[:100]) <= PERCENT_MEDIAN)
