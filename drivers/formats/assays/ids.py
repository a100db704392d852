"""Which column of an assay table names the sample."""

from drivers.errors import ask
from drivers.formats.assays.analytes import about
from drivers.formats.assays.options import Options
from drivers.formats.cells import Row
from drivers.formats.header import Header
from drivers.formats.numbers import is_number

_SAMPLED_ROWS = 50


def id_column(header: Header, rows: list[Row], first_result: int, options: Options) -> int | None:
    """None in a table that has only holes and depths."""
    wanted = options.columns.get("id_column")
    column = header.column("id", wanted)
    if wanted is not None:
        return column
    by_interval = all(map(header.columns, ("hole", "from", "to")))
    if column is None and by_interval:
        return None
    if column is None:
        column = header.column("lab_id")
    margin = header.margin
    if column is None and margin < first_result and not header.roles[margin]:
        # With no heading of its own, the id stands under the labels of the heading rows.
        labelled = any(row.cell(margin) for row in header.labelled.values())
        alone = first_result == margin + 1 and not about(header.names[margin])
        column = margin if labelled or alone or not header.texts[margin] else None
    if column is None:
        raise ask("no heading says which column is the sample's id.", "id_column", header.names)
    others = [i for i in range(first_result) if i != column and _could_be_ids(header, rows, i)]
    if _counts_rows(rows, column):
        weak = (header.roles[column] or ("", 9))[1] > 3
        if by_interval and weak and not others:
            return None
        if others or not header.roles[column]:
            cause = f"{header.names[column]!r} only counts the rows."
            raise ask(cause, "id_column", [header.names[i] for i in (*others, column)])
    if better := _naming_samples(header, rows[:_SAMPLED_ROWS], column, first_result, options):
        cause = f"no id under {header.names[column]!r} is a known sample's, but others are."
        raise ask(cause, "id_column", [header.names[i] for i in (*better, column)])
    return column


def _naming_samples(
    header: Header, rows: list[Row], column: int, first_result: int, options: Options
) -> list[int]:
    """Some laboratories head their own number `Sample ID`, and the client's `Description`."""
    if any(options.is_sample(row.cell(column)) for row in rows):
        return []
    return [
        i
        for i in range(first_result)
        if (header.roles[i] or ("id",))[0] in ("id", "lab_id", "notes")
        and not _counts_rows(rows, i)
        and 2 * sum(options.is_sample(row.cell(i)) for row in rows) > len(rows)
    ]


def _counts_rows(rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows[:5]]
    return len(cells) > 1 and any(
        cells == [str(start + i) for i in range(len(cells))] for start in (0, 1)
    )


def _could_be_ids(header: Header, rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows[:5]]
    role = header.roles[column]
    if role:
        return role[0] == "id"
    return len(set(cells)) == len(cells) and not any(map(is_number, cells)) and all(cells)
