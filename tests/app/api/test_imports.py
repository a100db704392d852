import io
import json
from collections import Counter

import numpy as np
import pytest
import xlsxwriter

from tests.app.api.user import (
    activate,
    configure,
    create,
    detail,
    file_names,
    get,
    listed,
    model_file,
    ok,
    rock_file,
    send_files,
    table_bytes,
    upload,
)
from tests.app.service import problem
from tests.drivers.files import asd_bytes, sed_bytes, sig_bytes


def series(rock, *seconds):
    return {f"{rock}_{second:03}.sig": rock_file(rock, second) for second in seconds}


def counts(report):
    return report["imported"], report["duplicates"], len(report["failed"])


def value_at(api, measurement, nm):
    curve = detail(api, measurement)["spectrum"]
    return np.interp(nm, curve["wavelengths_nm"], np.array(curve["values"], float))


def test_every_real_file_is_stored_or_refused_by_name_and_none_is_graded(api, reference_data):
    folder = reference_data / "instrument-files"
    expected = json.loads((folder / "expected.json").read_text())
    files = {name: (folder / name).read_bytes() for name in expected}
    unreadable = {name for name, facts in expected.items() if not facts["reflectance"]["550"]}
    ok(activate(api, "default", upload(api, model_file())))

    report = send_files(api, files)
    assert {failure["file"] for failure in report["failed"]} == unreadable
    assert (report["imported"], report["duplicates"]) == (len(files) - len(unreadable), 0)
    assert counts(send_files(api, files)) == (0, report["imported"], len(unreadable))
    found = {each["sample_id"]: each for each in listed(api)}
    assert all(each["result"]["message"] for each in found.values())
    assert all(detail(api, each)["spectrum"]["values"] for each in found.values())
    assert found["specchio__HR.071710.0009"]["result"]["status"] == "stale_reference"
    assert "panel" in found["acer__ACPL_D2_P1_T_1_WR_000"]["result"]["message"]
    rocks = found["beach__rocks._0000"]
    assert (rocks["latitude"], rocks["longitude"]) == pytest.approx((56.462342, -5.403582))


def test_real_repeats_are_grouped_by_name(sqlite_api, reference_data):
    folder = reference_data / "instrument-files/sig"
    paths = [*folder.glob("bnl__*[0-9].sig"), *folder.glob("xhr__*")]
    send_files(sqlite_api, {path.name: path.read_bytes() for path in paths}, group_by="name")
    assert [len(names) for _, names in file_names(sqlite_api)] == [2, 3, 3, 6, 2, 5]
    notes = detail(sqlite_api, listed(sqlite_api)[-1])["processing_notes"]
    assert any("Scan 2 was left out" in note for note in notes)


def test_a_bad_file_is_reported_and_the_rest_load_with_their_bytes(api):
    good = {"a.sig": rock_file(), "b.sed": sed_bytes({"Reflect. %": 30}), "c.asd": asd_bytes()}
    bad = {"cut.sig": rock_file()[:900], "empty.sig": b"", "list.csv": b"name,depth\nA,1\n"}
    ignored = {"a.sig.jpg": b"\xff\xd8\xff\xe0", "notes.txt": b"Windy.\n", "._a.sig": b"\0\5"}
    ignored["E/$RECYCLE.BIN/S-1/$R1.sig"] = rock_file(at_s=5)
    report = send_files(api, good | bad | ignored | {"copy.sig": good["a.sig"]})
    assert (report["imported"], report["duplicates"]) == (3, 1)
    assert {failure["file"] for failure in report["failed"]} == set(bad)
    assert {remark["file"] for remark in report["passed_over"]} == set(ignored)
    scans = [detail(api, each)["scans"][0] for each in listed(api)]
    assert {s["name"]: api.get(f"/api/v1/files/{s['file']}").content for s in scans} == good
    assert ["comm", "made up for tests"] in scans[0]["fields"]
    assert get(api, "campaigns/default/events")[0]["detail"]["failed"] == 3

    create(api, "other")
    assert send_files(api, good, "other")["imported"] == 3
    report = send_files(api, good, "demo")
    assert report["imported"] == 0 and "simulated" in report["failed"][0]["error"]


def test_odd_names_and_headers_are_stored(api):
    with xlsxwriter.Workbook(workbook := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "hole", "notes", "instrument", "x\0y", 500, 600])
        sheet.write_row(1, 0, ["A\0", "H\0", "n\0", "i\0", "\0", 0.1, 0.2])
    files = {
        f"{'long' * 60}.sig": rock_file(at_s=1),
        " .sig": rock_file(at_s=2),
        "nul.sig": rock_file(at_s=3, header={"comm": "a\0b", "instrument": "HI:\0 7 (HR-1024)"}),
        "nul.sed": sed_bytes({"Reflect. %": 30}).replace(b"Instrument: ", b"Instrument: \0"),
        "nul.xlsx": workbook.getvalue(),
    }
    assert counts(send_files(api, files)) == (5, 0, 0)
    assert all(detail(api, each)["scans"] for each in listed(api))


def test_an_option_in_the_form_is_refused_not_ignored(sqlite_api):
    files = {"files": ("a.sig", rock_file())}
    reply = sqlite_api.post("/api/v1/imports", data={"campaign": "demo"}, files=files)
    assert "?campaign=" in problem(reply, 422, "option_in_form")["detail"]
    assert listed(sqlite_api) == []


def test_files_are_averaged_only_when_asked_and_never_across_samples(sqlite_api):
    api, files = sqlite_api, series("a", 1, 2, 3, 4) | series("b", 5, 6, 7) | series("c", 8)

    def sizes(campaign, **options):
        create(api, campaign)
        report = send_files(api, files, campaign, **options)
        return {id_: len(names) for id_, names in file_names(api, campaign)}, report["failed"]

    assert Counter(sizes("singly")[0].values()) == {1: 8}
    assert sizes("named", group_by="name") == ({"a": 4, "b": 3, "c": 1}, [])
    pairs, failed = sizes("pairs", repeats=2)
    assert pairs == {"a_001": 2, "a_003": 2}
    assert len(failed) == 4 and "3 files" in failed[0]["error"]


def test_repeats_already_stored_do_not_shift_the_others(api):
    day = series("day", 1, 2, 3, 4, 5, 6)
    send_files(api, {"day_001.sig": day["day_001.sig"]})
    day["day_005.sig"] = b"damaged"
    report = send_files(api, day, repeats=3)
    assert (report["imported"], report["duplicates"], len(report["failed"])) == (4, 1, 1)
    assert [names for _, names in file_names(api)] == [
        ["day_001.sig", "day_002.sig", "day_003.sig"],
        ["day_004.sig", "day_006.sig"],
    ]


def test_a_files_own_times_judge_its_reference(sqlite_api):
    files = series("a", 599, 601) | {
        "b.sig": rock_file(at_s=-5),
        "c.sig": sig_bytes(reference_taken_at=None),
    }
    create(sqlite_api, "lamp", max_reference_age_s=3600)
    for campaign, stale in {"default": [False, True], "lamp": [False, False]}.items():
        send_files(sqlite_api, files, campaign)
        statuses = [each["result"]["status"] for each in listed(sqlite_api, campaign)]
        assert [status == "stale_reference" for status in statuses] == [*stale, True, True]


def test_a_campaigns_matching_and_certificate_apply_to_later_scans(sqlite_api):
    api, stepped = sqlite_api, np.where(np.arange(1024) < 512, 0.27, 0.3)
    send_files(api, {"1.sig": sig_bytes(stepped, seed=1)})
    configure(api, "default", match_nm=[975, 1005])
    send_files(api, {"2.sig": sig_bytes(stepped, seed=2)})
    url = "/api/v1/admin/campaigns/default/panel"
    problem(api.put(url, files={"file": ("panel.csv", b"white\n")}), 422, "bad_file")
    certificate = "nm,reflectance\n" + "".join(f"{nm},0.95\n" for nm in range(300, 2600, 50))
    ok(api.put(url, files={"file": ("panel.csv", certificate.encode())}))
    send_files(api, {"3.sig": sig_bytes(stepped, seed=3)})
    found = listed(api)
    assert [value_at(api, each, 1650) for each in found] == pytest.approx([0.3, 0.3, 0.285], 0.01)
    assert [value_at(api, each, 960) for each in found[:2]] == pytest.approx([0.27, 0.3], 0.015)


def test_a_later_file_corrects_the_drift_of_an_earlier_one_in_either_order(api):
    for campaign, order in {"forwards": 1, "backwards": -1}.items():
        serial = {"instrument": f"HI: {campaign} (HR-1024i)"}
        files = [
            ("a.sig", rock_file(at_s=300, target_light=1.015, header=serial)),
            ("b.sig", rock_file(at_s=600, reference_at_s=600, light=1.03, header=serial)),
        ]
        create(api, campaign)
        for name, content in files[::order] * 2:
            send_files(api, {name: content}, campaign)
        earlier, later = listed(api, campaign)[::order]
        assert (earlier["revision"], later["revision"]) == (2 if order == 1 else 1, 1)
        assert value_at(api, earlier, 850) == pytest.approx(value_at(api, later, 850), rel=0.002)
        assert detail(api, later)["scans"][0]["reference_drift_pct"] == pytest.approx(3, abs=0.1)


def test_a_tables_rows_keep_their_fields_and_repeat_only_in_id_and_values(api, ore):
    grid, rows, _ = ore
    fields = {"sample": ["007", "SIM-2"], "site": ["North", "=1+2"], "Cu": ["0.5", ""]}
    assert send_files(api, {"t.csv": table_bytes(fields, grid, rows[:2])})["imported"] == 2
    first, second = listed(api)
    assert (first["sample_id"], first["simulated"], second["simulated"]) == ("007", False, True)
    attached = dict(detail(api, first)["scans"][0]["fields"])
    assert attached == {"sample": "007", "site": "North", "Cu": "0.5"}

    ids = ["007", "007", "008", "x" * 300]
    report = send_files(api, {"u.csv": table_bytes({"id": ids}, grid, rows[[0, 1, 0, 0]])})
    assert (report["imported"], report["duplicates"]) == (2, 1)
    assert "Row 4" in report["failed"][0]["error"]


def test_a_repeat_that_comes_again_or_late_makes_no_second_measurement(api):
    first = series("A17", 1, 2, 3)
    send_files(api, first, group_by="name")
    ok(api.patch(f"/api/v1/measurements/{listed(api)[0]['id']}", json={"hole": "H", "reason": "r"}))
    unix = first["A17_001.sig"].replace(b"\r\n", b"\n")
    copies = {"A17_001 - Copy.sig": unix, "again.sig": unix.replace(b"\n", b"\r\n")}
    assert counts(send_files(api, copies, group_by="name")) == (0, 2, 0)

    assert counts(send_files(api, first | series("A17", 4), group_by="name")) == (1, 3, 0)
    late = send_files(api, series("A17", 5), group_by="name")
    assert [(each["repeats"], each["replaces"]) for each in late["made"]] == [(5, True)]
    assert [(each["sample_id"], each["hole"]) for each in listed(api)] == [("A17", "H")]
    assert ok(api.post(f"/api/v1/imports/{late['import_id']}/undo"))["restored"] == 1
    assert file_names(api) == [("A17", [*first, "A17_004.sig"])]

    send_files(api, series("A17", 500), group_by="name")  # Scanned anew, minutes later.
    assert [len(names) for _, names in file_names(api)] == [4, 1]
    send_files(api, series("B", 6, 7))
    report = send_files(api, series("B", 6, 7, 8), group_by="name")
    assert counts(report) == (0, 2, 1) and "Regroup" in report["failed"][0]["error"]


def test_a_copy_neither_names_a_sample_nor_joins_two(sqlite_api):
    api, a, b = sqlite_api, series("a", 1, 2, 3), series("b", 4, 5)
    copies = {"a_001 - Copy.sig": a["a_001.sig"], "Copy of a_002.sig": a["a_002.sig"]}
    send_files(api, a | copies, group_by="name")
    assert counts(send_files(api, b | {"b_006.sig": a["a_003.sig"]}, group_by="name")) == (2, 1, 0)
    assert file_names(api) == [("a", [*a]), ("b", [*b])]
    renamed = {f"c{name[1:]}": content for name, content in (a | series("a", 7)).items()}
    assert counts(send_files(api, renamed, group_by="name")) == (0, 3, 1)
    send_files(api, {"d - Copy.sig": rock_file(at_s=9), "d.sig": rock_file(at_s=9)})
    assert listed(api)[-1]["sample_id"] == "d"


def test_an_import_is_previewed_continued_regrouped_and_undone(api):
    def post(import_id, action, **body):
        return api.post(f"/api/v1/imports/{import_id}/{action}", json=body or None)

    def sizes():
        return {id_: len(names) for id_, names in file_names(api)}

    a, b = series("a", 1, 2, 3, 4), series("b", 5, 6)
    preview = send_files(api, a | b, repeats=2, dry_run=True)
    assert (listed(api), get(api, "imports"), preview["samples"]) == ([], [], 3)
    assert (
        send_files(api, a | b, repeats=2, campaign=create(api, "c")["name"])["made"]
        == preview["made"]
    )

    first = send_files(api, a)["import_id"]
    send_files(api, b, import_id=first)
    (past,) = get(api, "imports")
    assert (past["id"], past["imported"], past["in_use"]) == (first, 6, 6)
    singly = sizes()
    problem(post(first, "regroup", repeats=4), 409, "cannot_regroup")
    assert ok(post(first, "regroup", group_by="name", dry_run=True))["samples"] == 2
    assert sizes() == singly
    second = ok(post(first, "regroup", group_by="name"))["import_id"]
    assert sizes() == {"a": 4, "b": 2} and len(listed(api, import_id=second)) == 2
    problem(post(first, "regroup", repeats=2), 409, "nothing_to_regroup")

    ok(post(second, "undo"))
    assert sizes() == singly
    assert ok(post(first, "undo"))["voided"] == 6
    assert (listed(api), len(listed(api, voided=True))) == ([], 8)
    problem(post(first, "undo"), 409, "already_undone")
    problem(post("none", "undo"), 404, "no_such_import")
    closed = api.post("/api/v1/imports", params={"import_id": first}, files={"files": ("a", b"")})
    problem(closed, 409, "import_closed")
    assert counts(send_files(api, a | b, repeats=2)) == (6, 0, 0)


def test_two_rocks_under_one_name_get_no_grade_from_files_or_from_a_table(sqlite_api, ore):
    grid, rows, _ = ore
    two = [rows[0], rows[0] * 1.001, rows[0][::-1], rows[0][::-1] * 1.001]
    files = {
        f"A_{n}.sig": sig_bytes(lambda nm, r=r: np.interp(nm, grid, r), seed=n)
        for n, r in enumerate(two)
    }
    files["t.csv"] = table_bytes({"id": [f"B_{n}" for n in range(4)]}, grid, two)
    for dry_run in (True, False):
        report = send_files(sqlite_api, files, group_by="name", dry_run=dry_run)
        assert {each["sample_id"]: each["reason"] for each in report["made"]} == dict.fromkeys(
            "AB", "two_rocks"
        )
        assert report["unfit"] == 2
