from hypothesis import given
from hypothesis import strategies as st

from app.domain.register import gaps_and_overlaps
from app.domain.sample import SampleRecord
from tests.app.service import problem

URL = "/api/v1/campaigns/default/register"
SHEET = """Sample ID,Hole,From,To,Type,Duplicate of,Easting,Northing,Lithology
A1,DH1,0,2,,,500,900,granite
A2,dh1,2,4,,,,,granite
A3,DH1,5,7,,,,,
A4,DH1,6,8,,,,,
A5,,,,Blank,,,,
A6,DH1,2,4,Duplicate,A2,,,
A7,DH1,-1,0,,,,,
A8,DH1,8,9,,,,,
a8,DH1,9,10,,,,,
A9,DH1,12,11,,,,,
,DH2,0,1.5,,,,,
"""


def load(api, text, **options):
    reply = api.post(URL, params=options, files={"file": ("plan.csv", text.encode())})
    assert reply.status_code == 200, reply.text
    return reply.json()


def post(api, sample_id, **details):
    body = {"sample_id": sample_id, "reflectance": [0.3] * 8, **details}
    return api.post("/api/v1/spectra", json=body).raise_for_status().json()


def test_a_register_is_previewed_loaded_once_corrected_and_emptied(api):
    scanned = post(api, "A2", from_m=1)
    preview = load(api, SHEET, dry_run=True)
    assert api.get(URL).json()["registered"] == 0
    assert [(f["line"], f["kind"], f["left_out"]) for f in preview["findings"]] == [
        (4, "gap", False),
        (5, "overlap", False),
        (8, "negative_depth", True),
        (9, "repeated_id", True),
        (10, "repeated_id", True),
        (11, "unreadable", True),
    ]
    assert (preview["added"], preview["changed"], preview["passed_over"]) == (6, 1, ["Lithology"])
    (change,) = preview["scanned_changes"]
    assert change["before"] == {"hole": None, "from_m": 1, "to_m": None}

    assert load(api, SHEET)["findings"] == preview["findings"]
    now = api.get(f"/api/v1/measurements/{scanned['id']}").json()
    assert (now["hole"], now["from_m"], now["to_m"]) == ("DH1", 2, 4)
    register = api.get(URL).json()
    names = [each["name"] for each in register["upcoming"]]
    assert names == ["A1", "A3", "A4", "A5", "A6", "DH2_0-1.5"]
    assert (register["left"], register["upcoming"][0]["x"]) == (6, 500)

    events = api.get("/api/v1/campaigns/default/events").json()
    assert {"register_loaded", "sample_corrected"} <= {each["action"] for each in events}
    again = load(api, SHEET)
    assert (again["added"], again["changed"], again["unchanged"]) == (0, 0, 7)
    assert api.get("/api/v1/campaigns/default/events").json() == events

    assert load(api, "hole,from,to\nDH1,0,2\n")["unchanged"] == 1
    assert load(api, "id,hole,from,to\nA3,DH1,10,20\n", feet=True)["first"][0]["to_m"] == 6.096
    load(api, "id,purpose\nA2,blank\n")
    assert api.get(f"/api/v1/measurements/{scanned['id']}").json()["purpose"] == "blank"

    assert api.delete(URL).json() == {"samples": 7}
    assert post(api, "A1")["hole"] is None


def test_a_sheet_with_no_known_heading_is_asked_about(sqlite_api):
    sheet = "Bolsa,Roca\nA1,granito\n"
    asked = problem(
        sqlite_api.post(URL, files={"file": ("a.csv", sheet.encode())}), 422, "choice_needed"
    )
    assert load(sqlite_api, sheet, **{asked["option"]: "Bolsa"})["added"] == 1


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 5)), min_size=1, max_size=8))
def test_gaps_and_overlaps_are_found_exactly_where_there_are_any(intervals):
    listed = [
        SampleRecord(str(i), "c", str(i), hole="H", from_m=top, to_m=top + length)
        for i, (top, length) in enumerate(intervals)
    ]
    metres = [metre for top, length in intervals for metre in range(top, top + length)]
    kinds = {kind for kind, _, _ in gaps_and_overlaps(listed, {each.id for each in listed})}
    assert ("overlap" in kinds) == (len(metres) > len(set(metres)))
    assert ("gap" in kinds) == (len(set(metres)) <= max(metres) - min(metres))


def test_a_depth_that_a_formula_lost_is_reported(sqlite_api):
    (found,) = load(sqlite_api, "Sample,Hole,From,To\nA1,DH1,#VALUE!,2\n")["findings"]
    assert (found["line"], found["kind"], found["left_out"]) == (2, "gap", False)
