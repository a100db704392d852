import io

import numpy as np
import pytest
import xlsxwriter

from app.store import large_files
from drivers.formats.tables import block
from tests.app.api.user import (
    create,
    detail,
    export,
    listed,
    ok,
    post,
    rock_file,
    send_files,
    table_bytes,
)
from tests.app.service import problem

GRID = np.arange(400.0, 2500, 50)


def spectra(*levels):
    return np.outer(levels, np.linspace(1, 1.2, len(GRID)))


def table(ids, *levels, **details):
    return table_bytes({"id": ids, **details}, GRID, spectra(*levels))


def places(api, campaign="default"):
    return [(e["sample_id"], e["hole"], e["from_m"], e["purpose"]) for e in listed(api, campaign)]


def test_details_fill_in_samples_that_are_new_or_stored_and_undoing_takes_them_back(api):
    send_files(api, {"t.csv": table(["A", "B"], 0.2, 0.3)})
    told = {"Hole ID": ["DH1", "", "DH1", "DH1"], "From": [10, "", 20, "deep"], "Lab": "wxyz"}
    told |= {"purpose": ["", "blank", "", ""], "Instrument": ["", "", "SN 12345", ""]}
    detailed = {"u.csv": table("ABCD", 0.2, 0.3, 0.4, 0.5, **told)}
    before = places(api)
    assert send_files(api, detailed, dry_run=True)["filled_in"] == 2 and places(api) == before

    report = send_files(api, detailed, feet=True)
    assert (report["imported"], report["duplicates"], report["filled_in"]) == (1, 2, 2)
    assert "'deep'" in report["failed"][0]["error"] and "Lab" in report["notes"][-1]["message"]
    filled = [("A", "DH1", 3.048, "sample"), ("B", None, None, "blank")]
    assert places(api) == [*filled, ("C", "DH1", 6.096, "sample")]
    assert listed(api)[2]["instrument"] == "12345"

    create(api, "copy")
    send_files(api, {"s.csv": export(api, "default", "spectra")}, "copy")
    assert places(api, "copy") == places(api)
    moved = send_files(api, {"v.csv": table("A", 0.2, hole=["DH2"])})
    assert "another hole" in moved["notes"][0]["message"] and places(api)[:2] == filled
    ok(api.post(f"/api/v1/imports/{report['import_id']}/undo"))
    assert places(api) == before


def test_rows_are_repeats_only_if_nothing_tells_them_apart(sqlite_api):
    api, ids = sqlite_api, ["A_1", "A_2", "DH_1", "DH_2"]
    files = {"t.csv": table(ids, 0.2, 0.202, 0.3, 0.301, hole="HHHH", from_m=[5, "", 1, 2])}
    first = send_files(api, files, condition="wet")
    assert first["samples"] == 4 and "no sample has this id" in first["notes"][0]["message"]
    report = ok(
        api.post(f"/api/v1/imports/{first['import_id']}/regroup", json={"group_by": "name"})
    )
    made = [(each["sample_id"], each["repeats"], each["from_m"]) for each in report["made"]]
    assert made == [("A", 2, 5), ("DH_1", 1, 1), ("DH_2", 1, 2)]
    assert detail(api, listed(api)[0])["spectrum"]["values"][0] == pytest.approx(0.201)

    longer = {"u.csv": table(["A_1", "A_2", "A_3"], 0.2, 0.202, 0.204)}
    assert send_files(api, longer, group_by="name")["imported"] == 1
    assert len(detail(api, *listed(api, sample_id="A"))["scans"]) == 3
    alone = "".join(f"{nm},0.4\n" for nm in GRID).encode()
    assert send_files(api, {"E.csv": alone, "E copy.csv": alone})["duplicates"] == 1


def test_every_sheet_and_row_is_stored_or_named(sqlite_api):
    sheets = {"Day 1": {"A": 0.2, "Empty": None, "B": 0.3}, "Day 2": {"C": 0.4, "Last": None}}
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("Read me").write(0, 0, "Scanned dry.")
        for title, levels in sheets.items():
            (sheet := book.add_worksheet(title)).write_row(0, 0, ["id", *GRID])
            for row, (id_, level) in enumerate(levels.items(), 1):
                sheet.write_row(row, 0, [id_, *(spectra(level)[0] if level else ())])
    report = send_files(sqlite_api, {"days.xlsx": content.getvalue()})
    assert [each["sample_id"] for each in report["made"]] == ["A", "B", "C"]
    told = str(report["failed"] + report["passed_over"])
    assert "Empty" in told and "Last" in told and "Read me" in str(report["passed_over"])


def test_a_campaigns_spectra_share_one_scale_through_every_door(api):
    files = {"counts.csv": table("A", 4000), "fractions.csv": table("B", 0.3)}
    (asked,) = send_files(api, files, dry_run=True)["failed"]
    assert asked["option"] == "scale" and "counts" in asked["choices"]
    send_files(api, files | {"percent.csv": table("C", 20)}, scale="ten_thousandths")
    assert [detail(api, each)["spectrum"]["values"][0] for each in listed(api)[:2]] == [0.4, 0.3]
    problem(post(api, "default", "D", spectra(4000)[0], GRID), 409, "other_scale")

    create(api, "raw")
    report = send_files(api, files | {"rock.sig": rock_file()}, "raw", scale="counts")
    assert [each["file"] for each in report["failed"]] == ["fractions.csv", "rock.sig"]
    problem(post(api, "raw", "E", spectra(0.3)[0], GRID), 409, "other_scale")
    move = {"campaign": "raw", "reason": "r"}
    moved = api.post(f"/api/v1/measurements/{listed(api)[0]['id']}/move", json=move)
    problem(moved, 409, "other_scale")
    ok(api.post(f"/api/v1/imports/{report['import_id']}/undo"))
    ok(post(api, "raw", "E", spectra(0.3)[0], GRID), 201)


def test_a_table_that_is_stored_in_pieces_comes_back_whole(api, monkeypatch):
    monkeypatch.setattr(large_files, "PIECE_BYTES", 100)
    send_files(api, {"t.csv": (content := table(["Ñ\\1", "B"], 0.2, 0.3))})
    file_id = detail(api, listed(api)[0])["scans"][0]["file"]
    assert api.get(f"/api/v1/files/{file_id}").content == content


def test_a_row_is_stored_once_however_its_heading_and_scale_were_read(sqlite_api):
    """Release 0.1.0 kept percent, and the `.asd` of a column's heading, as they were written."""
    api, percent = sqlite_api, {"p.csv": table("A", 20)}
    send_files(api, percent, scale="counts")
    again = send_files(api, percent)
    assert (again["duplicates"], again["failed"], len(listed(api))) == (1, [], 1)

    create(api, "c")
    ids = ["K1.asd", "K2.asd"]
    send_files(api, {"rows.csv": table(ids, 0.2, 0.3)}, "c")
    columns = table_bytes({"Wavelength": GRID}, ids, spectra(0.2, 0.3).T)
    assert send_files(api, {"columns.csv": columns}, "c")["duplicates"] == 2


def test_a_row_is_stored_once_whether_or_not_its_id_column_was_found(sqlite_api, monkeypatch):
    """Release 0.1.0 numbered the rows then. A large table is held in single precision."""
    monkeypatch.setattr(block, "_MOST_DOUBLES", 0)
    rows = spectra(21.37, np.nan, 33.71)
    send_files(sqlite_api, {"t.csv": table_bytes({"kg": "111"}, GRID, rows)}, scale="counts")
    again = {"t.csv": table_bytes({"kg": "111", "Barcode": "ABC"}, GRID, rows)}
    assert send_files(sqlite_api, again)["duplicates"] == 2
    assert [each["sample_id"] for each in listed(sqlite_api)] == ["t-1", "t-3"]


def test_the_report_gives_the_hole_and_depths_of_a_known_sample(sqlite_api):
    send_files(sqlite_api, {"t.csv": table("A", 0.2, hole=["DH1"], from_m=[2], to_m=[3])})
    for dry_run in (True, False):
        (made,) = send_files(sqlite_api, {"A.sig": rock_file()}, dry_run=dry_run)["made"]
        assert (made["hole"], made["from_m"], made["to_m"]) == ("DH1", 2, 3)


def test_stored_spectra_can_be_declared_absorbance(api):
    def declare(campaign):
        return api.put(f"/api/v1/admin/campaigns/{campaign}/scale", json={"scale": "absorbance"})

    send_files(api, {"t.csv": table("A", 0.4)})
    more = {"u.csv": table("B", 0.5)}
    assert "--scale absorbance" in send_files(api, more, scale="absorbance")["failed"][0]["error"]
    assert ok(declare("default"))["scale"] == "absorbance"
    assert "absorbance" in listed(api)[0]["minerals"]["note"]
    assert send_files(api, more, scale="absorbance")["imported"] == 1

    for name, files in ("scans", {"r.sig": rock_file()}), ("raw", {"c.csv": table("C", 4000)}):
        create(api, name)
        send_files(api, files, name, scale="counts")
        problem(declare(name), 409, "other_scale")
