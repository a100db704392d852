import io

from python_calamine import CalamineWorkbook

from app.reporting import xlsx


def test_every_cell_keeps_its_place_and_type_across_runs():
    odd = [True, 1, 2.5, None, "=1,2 & <b>", "null"]
    rows = [[None, n / 7 if n % 3 else None, odd[n % 6], n % 2 == 0, f"S{n}"] for n in range(4100)]
    xlsx.write("abcde", rows, out := io.BytesIO())
    out.seek(0)
    read = (
        CalamineWorkbook.from_filelike(out)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert read == [[*"abcde"], *(["" if cell is None else cell for cell in row] for row in rows)]
    assert [type(row[2]) for row in read[1:3]] == [bool, float]
