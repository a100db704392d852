import pytest

from drivers.errors import FileFormatError
from tests.drivers.files import choice, copper, sheet_of

METHOD_ABOVE = """XX26001 - Finalized
"CLIENT : Made-up Copper, Ltd"
PROJECT :,Copper Hill
,ME-ICP61,Cu-AA62,ME-ICP61
SAMPLE,Ag,Cu,Zn
DESCRIPTION,ppm,ppm,%
0012,0.5,12500,1
A 13,<0.5,<100,1

Results relate only to the samples received
Signed:,,the laboratory
"""
LABELLED_ROWS = """Job no.;77
Element;Au;Cu;CuO
Method;FAA313;AAS42C;calc
Detection limit;0,01;0,01;0,01
Units;g/t;%;%
0012;1,5;1,25;2
A 13;0,2;< 0,01;2
"""
ID_HEADING_LAST = """,Method,MA200,MA200
,Analyte,Mo,Cu
,Unit,PPM,%
,MDL,0.1,0.01
Sample,Type,,
0012,Rock,1,1.25
A 13,Rock,2,<0.01
"""


@pytest.mark.parametrize(
    "text",
    [
        METHOD_ABOVE,
        LABELLED_ROWS,
        ID_HEADING_LAST,
        "sample_id,cu_pct\n0012,1.25\nA 13,<0.01\n",
        "Sample No.,Cu (wt%)\n 0012 ,1.250\nA 13,<0.01\nTotal,1.26\n",
        "Probe;Kupfer [µg/g]\n0012;12 500\nA 13;<100\n".encode("cp1252"),
        "Lab ID\tSample ID\tCu_mg/kg\nL1\t0012\t12,500.0\nL2\tA 13\t<100\n".encode("utf-16"),
        "ID,CuPPM\n0012,12500\nA 13,<100\n",
        "ID,Copper g/t\n0012,12500\nA 13,≤100\n",
        "ID,Cu\n,%\n0012,1.25\nA 13,<0.01\n",
        "ID,Cu\n0012,1.25 %\nA 13,<100ppm\n",
        "ID;Cu\n0012;1,25 wt%\nA 13;<100 ppm\n",
        "ID,Au,Unit,Cu,Unit\n0012,1,g/t,1.25,%\nA 13,1,g/t,<100,ppm\n",
        "ID,Cu %,Unit\n0012,1.25,Skarn\nA 13,<0.01,Dyke\n",
        "ID,Cu flag,Cu %\n0012,,1.25\nA 13,<,0.01\n",
        "Sample,Element,Result,Units\n0012,Au,3,g/t\n0012,Cu,1.25,%\nA 13,Cu,<100,ppm\n",
        "Sample,Cu %\n0012,1.25\n\nSample,Cu ppm\nA 13,<100\n",
        "Sample,Cu %\n0012,1.25\nPage 1 of 2\nSample,Cu %\nA 13,<0.01\n",
        "Type,Sample ID,Cu %\nSample,0012,1.25\nSample,A 13,<0.01\n",
        "Unit,Sample,Cu\n%,0012,1.25\nppm,A 13,<100\n",
        "ID,Cu ppm\n0012,12500\nA 13,-100\n",
        "ID;Cu ppm;Fe %\n0012;12.500;3,1\nA 13;<100;4\n",
        'ID,Cu ppm,Fe %\n0012,"12,500",3.1\nA 13,<100,4\n',
        "Sample,Cu %,Zn %\n0012,1.25,2\nSample,Zn %,Cu %\nA 13,2,<0.01\n",
        "No.,Lab ID,Field ID,ICP,ICP\n,,,Cu,Zn\n,,,%,%\n1,7,0012,1.25,1\n2,8,A 13,<0.01,1\n",
        "ELEMENTS,Au,Cu\nUNITS,ppb,ppm\nDETECTION,1,100\nMETHOD,FA25/MS,4A/OE\nCOMMENTS: 12\n"
        "SAMPLE NUMBERS\n0012,3,12500\nA 13,X,X\n",
        "J\nD7,1703,Au,Cu\nUNITS,,ppm,%\nLLD,,0.1,0.01\nCO,,FA,AA\n0012,,1,1.25\nA 13,,1,-0.01\n",
        "SampleID,Cu_AS_pct,CuEq_pct,CuT_pct,Cu/Zn\n0012,0.2,2,1.25,3\nA 13,0,1,<0.01,3\n",
        "Muestra;CuS (%);CuT (%)\n0012;0,2;1,25\nA 13;0;<0.01\n",
        "SAMPLE_NO,Cu,Cu_UNIT,Fe,Fe_UNIT\n0012,1.25,%,3,ppm\nA 13,<100,ppm,3,%\n",
        "Sample,Test,Value,Unit\n0012,Au,3,g/t\n0012,Cu,1.25,%\nA 13,Cu,<100,ppm\n",
        "Sample,Analyte,Result\n0012,Cu_pct,1.25\n0012,pH,7\nA 13,Cu_ppm,<100\n",
        "Analyte,Sample,Result,Unit\nCo,0012,3,ppm\nCu,0012,1.25,%\nCu,A 13,<100,ppm\n",
        "sample_id,copper_pct,lab_copper_pct,lab_qualifier\n0012,3,1.25,\nA 13,3,0.01,<\n",
        "Sample,ME-ICP61_Cu_ppm,Cu-OG62_Cu_%\n0012,>10000,1.25\nA 13,<100,\n",
        "Table 1\nElement,Unit,0012,A 13\nCu,%,1.25,<0.01\nZn,ppm,3,4\n",
        "Sample,Copper,\n,Soluble %,Total %\n0012,0.2,1.25\nA 13,0,<0.01\n",
        "Sample,Cu_pct,Cu_Lab\n0012,1.25,ALS\nA 13,<0.01,ALS\nMax,1.25,\n",
        "Bag,Cu %\n0012,1.25\nA 13,<0.01\n",
        "Sample,%ASCu,%TCu\n0012,1,1.25\nA 13,0,<0.01\n",
        "Sample,Cu,Cu\n,Result,Rep\n,ppm,ppm\n0012,12500,12000\nA 13,<100,\n",
        "Sample,ppmCu\n0012,12500\nA 13,<100\n",
        ",Wt,Au,Cu\n,0.01,0.1,0.01\nSAMPLES,kg,ppm,%\n0012,3,1,1.25\nA 13,3,1,-0.01\n",
        ",Wt,Analyte,Au,Cu\n,kg,Units,ppm,%\nSample ID,0.01,LOR,0.1,0.01\n"
        "0012,3,,1,1.25\nA 13,3,,1,<LOR\n",
        "Sample,Element,Result,UnitCode,Repeat\n0012,Cu,1.3,%,1\n0012,Cu,1.25,%,0\n"
        "A 13,Cu,<100,ppm,0\n",
        "Sample,Element,Value,Unit,Status\n0012,Cu,9,%,Rejected\n0012,Cu,1.25,%,Accepted\n"
        "A 13,Cu,<100,ppm,\nB1,Cu,1,%,Superseded\n",
        "SampleCode,ChemCode,OriginalChemName,Prefix,Result,Result_Unit\n"
        "0012,7440-50-8,Copper,,12500,mg/kg\nA 13,7440-50-8,Copper,<,100,mg/kg\n",
        "Sample,Analyte,Concentration,Units\n0012,Cu,1.25,%\nA 13,Cu,<100,ppm\n",
        "Sample,Cu,Cu\nMethod,ME-MS41,ME-MS61\nUnits,ppm,ppm\n0012,11000,12500\nA 13,<100,<100\n",
        "Sample,Cu % Re-assay,Cu %\n0012 (D),,1.2\n0012,1.3,1.25\nA 13,,<0.01\n",
    ],
    ids=lambda _: "",
)
def test_sheets_as_laboratories_send_them(text):
    assert copper(text) == {"0012": "1.25", "A 13": "<0.01"}


def test_the_sheet_says_what_was_read():
    sheet = sheet_of(METHOD_ABOVE.replace("XX26001", "XX26000001"))
    assert (sheet.id_column, sheet.columns["Cu"], sheet.unit_of("Cu")) == ("SAMPLE", ("Cu",), "ppm")
    assert [sample.line for sample in sheet.samples] == [7, 8]
    assert {
        analyte: (each.value_pct, each.unit, each.method, each.certificate)
        for analyte, each in sheet.samples[0].best.items()
    } == {
        "Ag": (0.00005, "ppm", "ME-ICP61", "XX26000001"),
        "Cu": (1.25, "ppm", "Cu-AA62", "XX26000001"),
        "Zn": (1, "pct", "ME-ICP61", "XX26000001"),
    }


@pytest.mark.parametrize(
    "title", ["Job no.,J77", "Report Number: J77,,", "Client,Us,Certificate:,J77", "Job_number,J77"]
)
def test_the_certificates_number(title):
    assert sheet_of(f"Report Date: 1/2/26\n{title}\nSample,Cu %\nA1,1\n").certificate == "J77"


def test_certificates_pasted_together_keep_their_numbers():
    page = "XX2600000{0} - Finalized\n# of SAMPLES : 1\n,ICP\nSAMPLE,Cu\nDESCRIPTION,%\nA{0},1\n"
    sheet = sheet_of(page.format(1) + page.format(2))
    assert [each.best["Cu"].certificate for each in sheet.samples] == ["XX26000001", "XX26000002"]


@pytest.mark.parametrize(
    ("heading", "method", "analyte"),
    [
        ("Cu_AS", "", "Cu_soluble"),
        ("Cu leach", "", "Cu_soluble"),
        ("Acid soluble copper", "", "Cu_soluble"),
        ("Cu", "Cu-AA05", "Cu_soluble"),
        ("Cu", "LH402", "Cu_soluble"),
        ("Cu", "Sulphuric acid leach", "Cu_soluble"),
        ("Cu", "Aqua regia leach", "Cu"),
        ("Cu", "AAS", "Cu"),
        ("Total Copper", "", "Cu"),
        ("CuCN", "", "Cu_cyanide"),
        ("Cu", "Cu-AA16s", "Cu_cyanide"),
        ("AS", "", "As"),
        ("FE2O3(T)", "FUS-ICP", "Fe2O3"),
        ("Sulphur", "", "S"),
        ("Co", "", "Co"),
        ("Y", "", "Y"),
    ],
)
def test_analytes(heading, method, analyte):
    sheet = sheet_of(f"Sample,{heading},Zn\nUnits,%,%\nMethod,{method},ICP\nA1,0.5,1\n")
    assert list(sheet.samples[0].best) == [analyte, "Zn"]


def test_other_columns_are_named():
    sheet = sheet_of("Sample,X,Y,Wt kg,Cu %,Cu Eq %,Cu visual %,Au\nA1,1,2,3,4,5,6,7\n")
    assert list(sheet.columns) == ["Cu"]
    assert sheet.passed_over == ("X", "Y", "Wt kg", "Cu Eq %", "Cu visual %", "Au")


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ("B1,n.a.", "Not analysed"),
        ("B1,NA", "Not analysed"),
        ("B1,I.S.", "too little sample"),
        ("B1,<LOD", "limit that is not stated"),
        ("B1,", "No result"),
        ("B1,-99", "negative"),
        ("B1,-1", "negative"),
        ("B1,250", "more than 100%"),
        ("B1,see note", "Not a number"),
        (",0.5", "no sample id"),
        ("B1,0,52", "more cells"),
    ],
)
def test_a_row_with_a_problem_has_no_grade(cells, problem):
    good, bad = sheet_of(f"Sample,Cu %\nA1,>10\n{cells}\n").samples
    assert (good.best["Cu"].value_pct, good.best["Cu"].qualifier) == (10, ">")
    assert not bad.best
    assert problem in bad.why_no("Cu")


def test_a_separator_in_a_cell_is_noticed_when_only_a_blank_falls_off():
    text = "Sample,Rock,Ag ppm,Cu ppm,Cu %\nA1,a,1,20,\nA2,a, b,1,30,\nA3,a,1,40,\n"
    assert copper(text) == {"A1": "0.002", "A3": "0.004"}


def test_a_unit_is_never_guessed():
    text = "Sample,Cu,Au,Unit,Fe\nA1,5000,1,g/t,3\n"
    assert choice(sheet_of, text) == ("unit", ("pct", "ppm"))
    assert copper(text, unit="ppm") == {"A1": "0.5"}
    assert list(sheet_of(text, unit="ppm").columns) == ["Cu", "Au"]
    assert list(sheet_of("ID,Cu,Au,Mo,S\nA1,1,1,40,2\n", unit="pct").columns) == ["Cu", "S"]
    with pytest.raises(FileFormatError, match=r"lab\.csv: .*is in ppm, but pct was given"):
        sheet_of(METHOD_ABOVE, unit="pct")


def test_columns_can_be_named():
    text = "Pit,Sack,Grade\nH1,B7,0.5\n"
    assert choice(sheet_of, text) == ("copper_column", ("Pit", "Sack", "Grade"))
    assert choice(sheet_of, text, copper_column="grade")[0] == "id_column"
    assert copper(text, copper_column="grade", id_column="SACK", unit="pct") == {"B7": "0.5"}
    assert choice(sheet_of, "ID,Cu wet %\nA1,1\n") == ("copper_column", ("Cu wet %",))


def test_a_column_that_counts_the_rows_is_not_taken_for_ids():
    text = "Sample No,Ref,Cu %\n1,B7,0.5\n2,B9,0.6\n"
    assert choice(sheet_of, text) == ("id_column", ("Ref", "Sample No"))


def test_ids_that_find_no_sample_are_questioned_where_another_columns_do():
    text, known = "Sample Id,Sample Description,Cu %\n481,B7,0.5\n482,B9,0.6\n", {"B7", "B9"}
    asked = choice(sheet_of, text, is_sample=known.__contains__)
    assert asked == ("id_column", ("Sample Description", "Sample Id"))
    assert copper(text, is_sample={"482", *known}.__contains__) == {"481": "0.5", "482": "0.6"}


def test_a_lower_heading_can_mark_a_column_of_repeats():
    (sample,) = sheet_of("Sample,Cu,Cu\n,Rep,\n,ppm,ppm\nA1,110,100\n").samples
    assert [(each.value_pct, each.repeat) for each in sample.results] == [
        (0.01, False),
        (0.011, True),
    ]


def test_only_coppers_rows_of_a_long_sheet_are_copper():
    text = "ID,Code,Reading,Unit\nA1,Cu,1,%\nA2,Fe,2,%\nA3,Au,3,ppm\n"
    assert copper(text, copper_column="Reading") == {"A1": "1"}


@pytest.mark.parametrize(
    "text", ['ID,Cu ppm\nA1,"1,234"\nA2,856\n', "ID;Cu ppm\nA1;1,234\nA2;856\n"]
)
def test_thousands_or_decimals_is_not_guessed(text):
    assert choice(sheet_of, text) == ("decimal_mark", (".", ","))
    assert copper(text, decimal_mark=".")["A1"] == "0.1234"
    assert copper(text, decimal_mark=",")["A1"] == "0.0001234"


def test_percent_cannot_be_in_thousands():
    assert copper("ID;Cu %\nA1;1,234\n") == {"A1": "1.234"}


@pytest.mark.parametrize(
    ("headings", "feet"),
    [
        ("BHID,FROM,TO", True),
        ("Hole ID,From (ft),To", False),
        ("DHID,depth_from_ft,depth_to_ft", True),
    ],
)
def test_a_sheet_with_no_ids_is_keyed_by_interval(headings, feet):
    sheet = sheet_of(f"{headings},Cu %\nH1,0,10,1\nH1,10,20,2\n", feet=feet)
    assert [
        (s.lab_id, s.hole, s.from_m, s.to_m, s.best["Cu"].value_pct) for s in sheet.samples
    ] == [
        (None, "H1", 0, 3.048, 1),
        (None, "H1", 3.048, 6.096, 2),
    ]


def test_a_prediction_is_no_assay():
    text = "hole,from_m,to_m,sample_id,copper_pct,source\nH,0,1,A1,1,assay\nH,1,2,A2,2,model\n"
    assert copper(text) == {"A1": "1"}


def test_a_row_of_methods_counts_wherever_the_ids_stand():
    (sample,) = sheet_of("Cu-AA05,ME-ICP61,\nCu %,Mo %,Sample\n0.2,0.01,K1\n").samples
    assert list(sample.best) == ["Cu_soluble", "Mo"]


def test_a_round_limit_marked_with_ones_is_over_range():
    samples = sheet_of("Sample,Cu ppm\nK1,10000.11111\nK2,1.11111\n").samples
    assert [each.best["Cu"].qualifier for each in samples] == [">", ""]
