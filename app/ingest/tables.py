"""Turning the rows or columns of an imported table into candidates for measurements."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.domain.register import interval_name
from app.domain.sample import Sample, SampleDetails, refuse_negative_depths
from app.domain.values import NAME_LENGTH, checked
from app.errors import InvalidError
from app.ingest.averaging import RawScan
from app.ingest.candidates import Candidate, Repeat, TableRows, without_nul
from app.ingest.grouping import Grouping, own_name, printable, series_problem
from app.ingest.import_options import DetailColumns, ImportOptions
from app.ingest.import_report import ImportReport, Remark
from app.ingest.recording import Original
from app.runs import in_runs
from app.store.scans import digest_of
from drivers.formats.details import Details
from drivers.formats.headings import has_role, key
from drivers.formats.names import stem
from drivers.formats.table import Table
from drivers.formats.tables.columns import HEADING
from drivers.scan import Scan

PARTNER_FIELD = "partner file "
"""Begins the field that names a file which a table was read with. Its value is that file's id."""
_IDENTITY = ("hole", "from_m", "to_m", "purpose", "qc_of", "instrument")
_OWN_COLUMNS = ("group", "scan_fault", "resampled")
_NO_REPEATS = "No spectra of this table share a name, so none were averaged."


@dataclass(frozen=True, eq=False)
class TableFile:
    name: str
    content: bytes
    tables: Sequence[Table]
    partners: dict[str, bytes]
    """By their bare names."""

    @cached_property
    def file_id(self) -> str:
        return digest_of(self.content)


def candidates_in(
    file: TableFile,
    grouping: Grouping,
    options: ImportOptions,
    sonar_bands: int,
    report: ImportReport,
) -> Iterator[Candidate]:
    """What gives no measurement is reported, and the rest still load."""
    wanted = options.model_dump(include=set(DetailColumns.model_fields), exclude_none=True)
    # Any question comes before the first row is stored.
    described = [(table, table.details(options.feet, **wanted)) for table in file.tables]
    for table, details in described:
        for sentence in map(printable, table.left_out):
            if sentence.endswith((" has no spectrum.", " holds no spectra.")):
                report.passed_over.append(Remark(file.name, sentence))  # Such as a row of units.
            else:
                report.fail(file.name, sentence)
        if table.wavelengths_nm is None and table.written.shape[1] != sonar_bands:
            report.fail(
                file.name,
                f"No column heading is a wavelength, and the rows are not the {sonar_bands} "
                "energies of a sonar return. Head each column with its wavelength in nm. For "
                "another sonar, first train a model on this table, and upload and activate it.",
            )
            continue
        rows = _Rows(file, table, details.rows, report)
        notes = [*table.notes, *details.notes]
        if unused := [n for n in details.passed_over if n not in (*_OWN_COLUMNS, rows.labels)]:
            notes.append(f"Kept as text, and not used: {', '.join(unused)}.")
        report.notes += [Remark(file.name, printable(note)[:2000]) for note in notes]
        yield from rows.candidates(grouping)


class _Rows:
    def __init__(
        self, file: TableFile, table: Table, details: Sequence[Details], report: ImportReport
    ) -> None:
        self._file, self._table, self._details, self._report = file, table, details, report
        self._is_sonar = table.wavelengths_nm is None
        self._grid = np.empty(0) if table.wavelengths_nm is None else table.wavelengths_nm
        self._named_by_file = table.id_column is None and table.ids == (stem(table.name),)
        self._notes = tuple(map(without_nul, table.notes))
        ids = {name: digest_of(content) for name, content in file.partners.items()}
        self._partners = {ids[name]: content for name, content in file.partners.items()}
        self._partner_fields = {PARTNER_FIELD + name: id_ for name, id_ in ids.items()}
        self._id_like = [
            cells
            for place, (name, cells) in enumerate(table.fields.items())
            if place == 0 or has_role(name, "id")
        ]
        labels = (name for name in table.fields if key(name) in ("label", "class"))
        self.labels = next(labels, None) if self._is_sonar else None

    def candidates(self, grouping: Grouping) -> Iterator[Candidate]:
        for name, rows in self._groups(grouping):
            try:
                yield self._candidate(name, rows)
            except InvalidError as error:
                for row in rows:
                    self._fail(row, error)

    def _groups(self, grouping: Grouping) -> Iterator[tuple[str, list[int]]]:
        names = self._table.sample_names
        singly = grouping.singly or self._is_sonar
        if not singly and len(set(names)) == len(names):
            self._report.notes.append(Remark(self._file.name, _NO_REPEATS))
            singly = True
        if singly:
            yield from ((self._id(row), [row]) for row in range(len(names)))
            return
        named = defaultdict(list)
        for row, name in enumerate(names):
            named[name].append(row)
        for name, alike in named.items():
            parts = self._one_rock_each(alike)
            for series in parts:
                size = grouping.repeats or len(series)
                if problem := series_problem(len(series), size, "spectra"):
                    for row in series:
                        self._fail(row, problem)
                elif len(parts) == 1 and size == len(series):
                    yield name, series
                else:  # They share the name with another sample, so it can't be their id.
                    yield from ((self._id(run[0]), run) for run in in_runs(series, size))

    def _one_rock_each(self, rows: list[int]) -> list[list[int]]:
        """Rows of one name at other depths, as `DH1_1` and `DH1_2` may be, are no repeats."""
        told = {row: tuple(getattr(self._details[row], name) for name in _IDENTITY) for row in rows}
        if all(len(set(column) - {None}) < 2 for column in zip(*told.values(), strict=True)):
            return [rows]
        parts = defaultdict(list)
        for row in rows:
            parts[told[row]].append(row)
        return list(parts.values())

    def _id(self, row: int) -> str:
        table, told = self._table, self._details[row]
        if table.id_column or self._named_by_file:
            return table.ids[row]
        if told.hole and told.from_m is not None and told.to_m is not None:
            return interval_name(told.hole, told.from_m, told.to_m)
        sheet = table.sheet if len(self._file.tables) > 1 else ""
        return "-".join(filter(None, (own_name(self._file.name), sheet, table.ids[row])))

    def _candidate(self, name: str, rows: list[int]) -> Candidate:
        said = {
            field: without_nul(value) if isinstance(value, str) else value
            for row in reversed(rows)
            for field, value in vars(self._details[row]).items()
            if value is not None
        }
        details = Details(**said)  # type: ignore[arg-type]
        if details.problem:
            raise InvalidError(details.problem)
        refuse_negative_depths(details.from_m, details.to_m)
        fields = {field: said[field] for field in SampleDetails.model_fields.keys() & said.keys()}
        table, scale = self._table, self._table.scale
        label = self.labels and printable(table.fields[self.labels][rows[0]])[:NAME_LENGTH]
        return Candidate(
            checked(Sample, fields | {"sample_id": without_nul(name)}),
            [self._repeat(row, printable(details.instrument or "")[:NAME_LENGTH]) for row in rows],
            TableRows(
                "sonar" if self._is_sonar else "spectrum",
                "reflectance" if scale == "unknown" else scale,
                details,
                label or None,
                self._partners,
            ),
        )

    def _repeat(self, row: int, instrument: str) -> Repeat:
        file, table = self._file, self._table
        digests = self._digests(row)
        fields = {heading: column[row] for heading, column in table.fields.items()}
        fields |= self._partner_fields
        original = Original(file.name, file.content, file.file_id, digests[0], fields=fields)
        scan = Scan("table", instrument, self._grid, table.row(row), notes=self._notes)
        return Repeat(RawScan(original, scan), digests)

    def _digests(self, row: int) -> tuple[str, ...]:
        """Its own first. Then those that release 0.1.0 may have given it, which knew fewer
        headings of ids, tidied none, and divided no values."""
        table = self._table
        # A copy under another name is the same spectrum.
        names = [""] * self._named_by_file + [table.ids[row]]
        if table.id_column == HEADING:
            names += [table.fields[HEADING][row], stem(table.name) if len(table.ids) == 1 else ""]
        else:
            names += [str(table.place(row)), *(cells[row] for cells in self._id_like if cells[row])]
        grid, both = self._grid.tobytes(), (table.row(row), table.written[row])
        return tuple(
            digest_of(name.encode() + grid + values)
            for values in dict.fromkeys(each.astype(np.float32).tobytes() for each in both)
            for name in dict.fromkeys(names)
        )

    def _fail(self, row: int, cause: object) -> None:
        where = f"Row {self._table.place(row)} ({printable(self._table.ids[row])[:60]})"
        self._report.fail(self._file.name, f"{where}: {printable(str(cause))}")
