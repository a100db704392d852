import io
import json
import re
import zipfile
from codecs import BOM_UTF8

import numpy as np
import pytest

from drivers.formats.cells import read_sheets
from tests.app.api.user import (
    assay_sheet,
    create,
    detail,
    export,
    listed,
    ok,
    post,
    rock_file,
    rows_of,
    send_assays,
    send_files,
)
from tests.app.service import problem

FORMULAS = ["=1+2", "+A1", "-3", "@SUM(A1)"]
TEXTS = ["007", 'a,"b"', "Ñ 岩", "{=1+2}", "http://example.invalid", "<r><t>x</t></r>", "_x0041_&"]


def test_text_stays_text_and_numbers_are_not_rounded(api, ore):
    made = [
        ok(
            post(api, "demo", text, row, notes=f"{text}\r\nmore", latitude=-24.5, longitude=-69),
            201,
        )
        for text, row in zip(FORMULAS + TEXTS, ore[1], strict=False)
    ]
    grades = [each["result"]["copper_pct"] for each in made]
    ok(send_assays(api, "demo", assay_sheet(["007"], [0.123456])))

    rows = rows_of(export(api, "demo"))
    assert [row["sample_id"] for row in rows] == [f"'{text}" for text in FORMULAS] + TEXTS
    assert [float(row["copper_pct"]) for row in rows] == grades
    assert (rows[0]["notes"], rows[0]["latitude"]) == ("'=1+2\r\nmore", "-24.5")
    assert [row["lab_copper_pct"] for row in rows[3:5]] == ["", "0.123456"]

    workbook = export(api, "demo", "xlsx")
    (sheet,) = read_sheets(workbook)
    cells = [row.cells for row in sheet.rows_from(1)]
    assert [row[0] for row in cells] == FORMULAS + TEXTS
    np.testing.assert_allclose([float(row[2]) for row in cells], grades, rtol=1e-14)
    assert cells[0][19] == "=1+2\r\nmore"
    xml = zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    assert not re.search(rb"<f\b|<hyperlink", xml)

    features = json.loads(export(api, "demo", "geojson"))["features"]
    assert [each["properties"]["sample_id"] for each in features] == FORMULAS + TEXTS
    assert features[0]["geometry"] == {"type": "Point", "coordinates": [-69, -24.5]}


def test_an_empty_campaign_exports_empty_files(sqlite_api):
    assert export(sqlite_api, "default").startswith(b"sample_id,status,copper_pct,")
    assert json.loads(export(sqlite_api, "default", "geojson"))["features"] == []
    problem(sqlite_api.get("/api/v1/export?format=spectra"), 409, "nothing_to_export")


def test_exported_spectra_import_again_unchanged(api, ore):
    grid, rows, _ = ore
    gappy = np.where(np.abs(grid - 1870) < 20, np.nan, rows[1])
    ok(post(api, "default", "=A", rows[0], grid), 201)
    ok(post(api, "default", "007", gappy, grid), 201)
    create(api, "copy")
    assert send_files(api, {"s.csv": export(api, "default", "spectra")}, "copy")["imported"] == 2
    for original, copy in zip(listed(api), listed(api, "copy"), strict=True):
        assert copy["sample_id"] == original["sample_id"]
        assert detail(api, copy)["spectrum"] == detail(api, original)["spectrum"]


def test_every_listed_spectrum_is_exported_whole_and_no_band_is_made_up(sqlite_api, ore):
    api, grid, row = sqlite_api, ore[0][50:], ore[1][0][50:]
    grids = {
        "first": grid,
        "second": grid,
        "wider": np.arange(350.0, 2501.0),
        "short": grid[:500],
        "holed": grid[(grid < 700) | (grid > 900)],
    }
    for id_, own in grids.items():
        ok(post(api, "default", id_, np.interp(own, grid, row), own, hole="H", from_m=2), 201)
    send_files(api, {"stale.sig": rock_file(at_s=700)})
    ok(send_assays(api, "default", assay_sheet(["first", "short", "stale"], [1, 2, 3])))

    reply = api.get("/api/v1/export?format=spectra")
    rows = {each["id"]: each for each in rows_of(reply.content)}
    assert list(rows) == [*grids, "stale"]
    for id_, own in grids.items():
        filled = np.array([float(nm) for nm, cell in rows[id_].items() if nm[0].isdigit() and cell])
        assert (filled[0], filled[-1]) == pytest.approx((own[0], own[-1]), abs=3)
        assert rows[id_]["resampled"] == "True" or np.array_equal(filled, own)
        assert ((filled > 705) & (filled < 895)).any() == (id_ != "holed")
        assert (rows[id_]["hole"], rows[id_]["from_m"]) == ("H", "2.0")
    stale = rows["stale"]
    assert (stale["scan_fault"], stale["lab_copper_pct"]) == ("stale_reference", "")
    assert stale["instrument"] and "given no assay: 1." in reply.headers["Orelight-Notes"]

    reply = api.get("/api/v1/export?format=training")
    assert [each["id"] for each in rows_of(reply.content)] == ["first"]
    assert "range: 2." in reply.headers["Orelight-Notes"]


def test_simulated_spectra_are_marked_and_only_excel_gets_a_byte_order_mark(sqlite_api, ore):
    ok(post(sqlite_api, "demo", "Ñandú", ore[1][0]), 201)
    assert rows_of(export(sqlite_api, "demo", "spectra"))[0]["id"] == "SIM-Ñandú"
    for form, mark in {"csv": BOM_UTF8, "spectra": BOM_UTF8, "geojson": b""}.items():
        plain = export(sqlite_api, "demo", form)
        assert plain[:1].isascii() and export(sqlite_api, "demo", form, excel=True) == mark + plain
