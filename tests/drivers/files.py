"""Made-up files, and short ways to read them. No real measurement is in them."""

import io
import struct
from datetime import datetime, timedelta

import numpy as np
import pytest
import xlsxwriter

from drivers.errors import ChoiceNeededError
from drivers.formats.assays.sheet import read_assay_sheet

NOON = datetime(2026, 3, 17, 12, 0, 0)
WAVELENGTHS_NM = np.round(
    np.concatenate(
        [
            np.linspace(339.0, 1011.0, 512),
            np.linspace(969.0, 1910.0, 256),
            np.linspace(1896.0, 2515.0, 256),
        ]
    ),
    1,
)
ONE_NM_GRID = np.arange(350.0, 2501.0)


def sunlight(wavelengths_nm):
    """A black body at 5,800 K behind water vapour, in the units of a `.sig` file."""
    um = wavelengths_nm / 1000
    glow = 1.4e6 / um**5 / np.expm1(2.48 / um)
    water = ((940, 25, 0.6), (1130, 25, 0.7), (1385, 32, 8.0), (1875, 42, 9.0))
    return glow * np.exp(-sum(d * np.exp(-(((wavelengths_nm - c) / w) ** 2)) for c, w, d in water))


def sig_bytes(
    reflectance=0.3,
    *,
    taken_at=NOON,
    reference_taken_at=NOON - timedelta(seconds=60),
    light=1.0,
    seed=0,
    target_light=None,
    noise=3.0,
    wavelengths_nm=WAVELENGTHS_NM,
    header=(),
):
    """A 1024-row SVC file taken in sunlight, with its overlaps kept.

    `reflectance` is a number, a value for each channel or a function of nm. `light` is the light
    at the reference, and `target_light` that at the scan if it has drifted. The reference column
    depends only on `reference_taken_at` and `light`; `seed` varies the target's noise. A time of
    None is left blank. `header` replaces or adds keys, and a value of None drops one.
    """
    if callable(reflectance):
        reflectance = reflectance(wavelengths_nm)
    sun = sunlight(wavelengths_nm)
    reference_seed = int(f"{reference_taken_at:%Y%m%d%H%M%S}") if reference_taken_at else 1
    reference = light * sun + np.random.default_rng(reference_seed).normal(0, noise, len(sun))
    target = (light if target_light is None else target_light) * sun * reflectance
    target = target + np.random.default_rng(seed).normal(0, noise, len(sun))
    reference, target = reference.round(2), target.round(2)
    percent = np.divide(100 * target, reference, out=np.zeros(len(sun)), where=reference != 0)
    stamps = [f"{t:%m/%d/%Y %I:%M:%S %p}" if t else "" for t in (reference_taken_at, taken_at)]
    keys = {
        "name": "made_up.sig",
        "instrument": "HI: 0000001 (HR-1024i)",
        "integration": "20.0, 30.0, 10.0, 70.0, 40.0, 10.0",
        "optic": "LENS 4(1), LENS 4(1)",
        "temp": "24.0, -5.0, -10.0, 24.1, -5.0, -10.0",
        "error": "0, 0",
        "units": "Radiance, Radiance",
        "time": ", ".join(stamps),
        "longitude": "   ,   ",
        "latitude": "   ,   ",
        "comm": "made up for tests",
        "factors": "1.000, 1.000, 1.000 [Overlap: Preserve, Matching Type: None]",
        **dict(header),
    }
    lines = ["/*** Spectra Vista SIG Data ***/"]
    lines += [f"{key}= {value}" for key, value in keys.items() if value is not None]
    rows = np.column_stack([wavelengths_nm, reference, target, percent]).tolist()
    lines += ["data= ", *("{:.1f}  {:.2f}  {:.2f}  {:.2f}".format(*row) for row in rows)]
    return "".join(f"{line}\r\n" for line in lines).encode()


def sed_bytes(columns, *, wavelengths_nm=ONE_NM_GRID, header=()):
    """A Spectral Evolution file. `columns` maps headings to values; `Wvl` is added if missing."""
    columns = columns if "Wvl" in columns else {"Wvl": wavelengths_nm, **columns}
    keys = {
        "Comment": "",
        "Version": "2.3",
        "File Name": r"C:\scans\made_up.sed",
        "Instrument": "PSR+3500_SN0000001 [3]",
        "Date": "03/17/2026,03/17/2026",
        "Time": "11:59:00,12:00:00",
        "Integration": "10,20,30,20,20,30",
        "Latitude": "n/a",
        "Longitude": "n/a",
        "Channels": len(wavelengths_nm),
        **dict(header),
    }
    rows = np.column_stack([np.broadcast_to(v, len(wavelengths_nm)) for v in columns.values()])
    lines = [f"{key}: {value}" for key, value in keys.items() if value is not None]
    lines += ["Data:", "\t".join(columns), *("\t".join(f"{v:.4f}" for v in row) for row in rows)]
    return "".join(f"{line}\r\n" for line in lines).encode()


def asd_bytes(
    reflectance=0.3,
    *,
    version=b"as7",
    data_type=1,
    data_format=2,
    flag=0xFFFF,
    description=b"",
    splices_nm=(1000, 1800),
    position=(0, 0),
    alarms=0,
):
    """An ASD file saved at NOON, a minute after its reference."""
    header = bytearray(484)
    header[:3] = version
    struct.pack_into("<6h", header, 160, 0, 0, 12, NOON.day, NOON.month - 1, NOON.year - 1900)
    header[186], header[199], header[422] = data_type, data_format, alarms
    struct.pack_into("<2f", header, 191, 350, 1)
    struct.pack_into("<H", header, 204, len(ONE_NM_GRID))
    struct.pack_into("<2d", header, 350, *position)
    struct.pack_into("<2f", header, 444, *splices_nm)
    number_type = "<f8" if data_format == 2 else "<f4"
    counts = sunlight(ONE_NM_GRID) / 10
    days = (NOON - datetime(1899, 12, 30)) / timedelta(days=1)
    return b"".join(
        [
            header,
            (counts * reflectance).astype(number_type).tobytes(),
            struct.pack("<HddH", flag, days - 60 / 86_400, days, len(description)),
            description,
            counts.astype(number_type).tobytes(),
        ]
    )


def workbook(*sheets, hidden=(), titles=()):
    """Rows begin at B2. A cell given as a pair is a value and its number format."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for index, rows in enumerate(sheets):
            sheet = book.add_worksheet(titles[index] if titles else None)
            for r, row in enumerate(rows, start=1):
                for c, cell in enumerate(row, start=1):
                    value, code = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(r, c, value, book.add_format({"num_format": code}))
            if index in hidden:
                sheet.hide()
        sheet.activate()
    return file.getvalue()


def sheet_of(text, **options):
    return read_assay_sheet("lab.csv", text.encode() if isinstance(text, str) else text, **options)


def copper(text, **options):
    """Each sample's grade in percent, written with its qualifier."""
    return {
        sample.lab_id: f"{best.qualifier}{best.value_pct:g}"
        for sample in sheet_of(text, **options).samples
        if (best := sample.best.get("Cu")) and not sample.lab_control
    }


def choice(reader, *arguments, **options):
    """The option that a reader asks for, and its choices."""
    with pytest.raises(ChoiceNeededError) as asked:
        reader(*arguments, **options)
    return asked.value.option, asked.value.choices
