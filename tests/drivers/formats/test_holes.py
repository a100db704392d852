import pytest

from drivers.errors import FileFormatError
from drivers.formats.details import Details
from drivers.formats.holes.collars import Collar, read_collars
from drivers.formats.holes.register import read_register
from drivers.formats.holes.surveys import read_surveys
from tests.drivers.files import choice, workbook


def register(text, **options):
    return read_register("r.csv", text.encode(), **options)


def surveys(text, **options):
    return read_surveys("s.csv", text.encode(), **options)


@pytest.mark.parametrize(
    "text",
    [
        "sample_id,hole,from_m,to_m\n007,DH 1,1.524,3.048\n",
        "Tray 4, pit 3\n\nSample No.;HoleID;mFrom;mTo\n007;DH 1;1,524;3,048\nx1;y;0,5;1\n",
        "SAMPLE\tBHID\tDepth From (ft)\tDepth To (ft)\n007\tDH 1\t5\t10\n",
        "Bag,Drillhole,From,To\n,,feet,feet\n007,DH 1,5,10\n",
        "Sample,Hole,Depth,\nID,ID,From,To\n007,DH 1,1.524,3.048\n",
        "Barcode,Hole,Depth range\n007,DH 1,5-10 ft\n",
        "H1000,Sample_id,Hole_id,From,To\nH1001,,,cm,cm\nD,007,DH 1,152.4,304.8\nEOF",
    ],
)
def test_registers_as_sites_keep_them(text):
    found = register(text)
    assert (found.rows[0].sample_id, found.problems) == ("007", ())
    assert found.rows[0].details == Details("DH 1", 1.524, 3.048)


def test_thousands_two_columns_of_notes_and_a_signature():
    found = register('ID,From,To,Notes,Remarks\nA1,999.5,"1,001",wet,\nChecked by the lab\n')
    assert [(row.details.to_m, row.details.notes) for row in found.rows] == [(1001, "wet")]
    assert (found.passed_over, found.problems[0][0]) == (("Remarks",), 3)


def test_a_second_table_with_other_columns_is_refused():
    with pytest.raises(FileFormatError, match="line 3 starts a table"):
        register("ID,From,To\nA1,0,1\nID,To,From\nA2,2,1\n")


def test_a_bare_list_of_ids():
    assert [row.sample_id for row in register("Sample ID\nA 1\nA 2\n").rows] == ["A 1", "A 2"]


def test_every_detail_and_what_is_passed_over():
    found = register(
        "id,sample_id,purpose,qc_of,latitude,longitude,x,y,z,notes,instrument,Rock\n"
        "9,A1,duplicate,A0,24°6'S,-69.5,1,2,3,'=wet,HR 1,skarn\n"
    )
    assert (found.rows[0].sample_id, found.passed_over) == ("A1", ("id", "Rock"))
    assert found.rows[0].details == Details(
        None, None, None, "duplicate", "A0", -24.1, -69.5, 1, 2, 3, "=wet", "HR 1"
    )


@pytest.mark.parametrize(
    ("cells", "purpose", "qc_of"),
    [
        ("Half core,,", "sample", None),
        ("Soil,,", None, None),
        ("CRM,Hi 1,", "standard", "Hi 1"),
        (",Hi 1,", "standard", "Hi 1"),
        ("OREAS 504c,,", "standard", "OREAS 504c"),
        ("Coarse Blank,,", "blank", None),
        ("Field dup,,A0", "duplicate", "A0"),
        ("RC,,A0", "duplicate", "A0"),
    ],
)
def test_purposes(cells, purpose, qc_of):
    (row,) = register(f"Sample,Sample Type,Standard ID,Parent Sample\nA1,{cells}\n").rows
    assert (row.details.purpose, row.details.qc_of) == (purpose, qc_of)


def test_rows_that_cannot_be_used_are_named():
    found = register(
        "ID,Hole,From,To,Purpose,Lat\n,H,0,1,,\n,H,1,,,\nA,H,one,2,,\nB,H,2,3,lunch,\nC,H,3,4,,95\n"
        "D,H,4,5,5,,\n"
    )
    assert [row.sample_id for row in found.rows] == [None]
    causes = ["neither", "'one' under 'From'", "'lunch'", "'95'", "more cells"]
    assert [line for line, _ in found.problems] == [3, 4, 5, 6, 7]
    assert all(cause in said for cause, (_, said) in zip(causes, found.problems, strict=True))


def test_an_unknown_heading_is_asked_for():
    assert choice(register, "Sack,Pit\nA1,N\n") == ("id_column", ("Sack", "Pit"))
    assert register("Sack,Pit\nA1,N\n", id_column="sack").rows[0].sample_id == "A1"


@pytest.mark.parametrize(
    ("headings", "feet"),
    [
        ("BHID,XCOLLAR,YCOLLAR,ZCOLLAR,DEPTH,AZ,DIP", True),
        ("Hole_ID,Easting_ft,Northing_ft,RL (ft),Max depth ft,Azimuth,Dip (°)", False),
    ],
)
def test_collars(headings, feet):
    text = f"{headings}\nH1,100,200,10,50,,-90\nH1,1,1,1,1,1,-1\nH2,1,,1,1,1,-1\n"
    found = read_collars("c.csv", text.encode(), feet=feet)
    assert found.rows == (Collar(2, "H1", 30.48, 60.96, 3.048, 15.24, 0, 90),)
    assert [line for line, _ in found.problems] == [3, 4]


def test_two_grids_need_a_choice():
    data = b"Hole,Local_X,Local_Y,MGA_East,MGA_North,RL\nH1,1,2,3,4,5\n"
    assert choice(read_collars, "c.csv", data) == ("x_column", ("Local_X", "MGA_East"))
    (collar,) = read_collars("c.csv", data, x_column="MGA_East", y_column="MGA_North").rows
    assert (collar.x_m, collar.y_m) == (3, 4)


@pytest.mark.parametrize(
    ("dips", "down", "note"),
    [
        ((-60, -55, 10), [60, 55, -10], "A negative dip was taken to point down. 1 of the rows"),
        ((60, 55, 90), [60, 55, 90], "A positive dip was taken to point down."),
    ],
)
def test_either_sign_of_dip(dips, down, note):
    found = surveys("HoleID,Depth,Azimuth,Dip\n" + "".join(f"H,0,360,{dip}\n" for dip in dips))
    assert [(row.azimuth_deg, row.dip_down_deg) for row in found.rows] == [(0, d) for d in down]
    assert found.notes[0].startswith(note)


def test_a_dip_that_could_mean_two_things_is_asked_for():
    text = "Well,MD,Azi,Inclination\nW,0,10,2\nW,30,10,4\n"
    assert choice(surveys, text)[0] == "dip"
    assert [row.dip_down_deg for row in surveys(text, dip="from_vertical").rows] == [88, 86]
    assert choice(surveys, "Hole,At,Az,Dip\nH,0,1,60\nH,1,1,-60\n")[0] == "dip"
    with pytest.raises(FileFormatError, match=r"line 2: .*no azimuth"):
        surveys("Hole,At,Az,Dip\nH,0,,60\n")


def test_one_workbook_holds_collars_and_surveys():
    data = workbook(
        [["Hole", "X", "Y", "Z", "Depth", "Azimuth", "Dip"], ["H", 1, 2, 3, 50, 10, -60]],
        [["Hole", "Depth", "Azimuth", "Dip"], ["H", 30, 12, -58]],
        titles=["Collar", "Surveys"],
    )
    assert read_collars("db.xlsx", data).rows[0].length_m == 50
    found = read_surveys("db.xlsx", data)
    assert (found.rows[0].depth_m, found.notes[1]) == (30, "Sheet 'Collar' was passed over.")
