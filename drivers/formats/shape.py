"""Rows whose cells can't be trusted to stand under their headings."""

from statistics import median_low

from drivers.errors import FileFormatError
from drivers.formats.cells import Row


def shape_problems(rows: list[Row], width: int, separator: str | None) -> dict[int, str]:
    """By line. `width` is the number of headings."""
    if separator is None or not rows:
        return {}
    if separator == " ":
        # A blank cell leaves no trace, and a space within a cell makes two.
        odd = [row.line for row in rows if len(row.cells) != width]
        if 2 * len(odd) > len(rows):
            raise FileFormatError(
                "its columns are set out with spaces, as in a fixed-width SIF file, and its rows "
                "don't have one cell for each heading. Save it as CSV, or ask for CSV."
            )
        return dict.fromkeys(odd, "The row doesn't have one cell for each heading.")
    # A separator inside a cell, such as a decimal comma, may push only a blank off the end.
    usual = max(width, median_low(len(row.cells) for row in rows))
    return {
        row.line: "The row has more cells than there are headings."
        for row in rows
        if len(row.cells) > width
        and (len(row.cells) > usual or any(map(str.strip, row.cells[width:])))
    }
