"""Coverage-guided fuzzing of the readers: any input gives a spectrum or our own error, quickly.

pip install atheris
python tests/fuzz/parsers.py [SECONDS]
"""

import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

if __name__ == "__main__":
    import atheris

    sys.path.insert(0, str(Path(__file__).parents[2]))
    atheris.instrument_imports(include=["drivers"]).__enter__()

import numpy as np

from drivers.errors import FileFormatError
from drivers.formats.assays.sheet import read_assay_sheet
from drivers.formats.certificate import read_certificate
from drivers.formats.holes.collars import read_collars
from drivers.formats.holes.register import read_register
from drivers.formats.holes.surveys import read_surveys
from drivers.formats.reading import is_ignored, read_file, read_spectra
from drivers.formats.sonar import read_sonar_row
from drivers.reflectance.measurement import Processing, combine
from drivers.scan import Scan
from tests.drivers.files import asd_bytes, sed_bytes, sig_bytes

_FEW_NM = np.r_[500:1001:100, 980:1921:40, 1900:2501:100].astype(float)
SEEDS = (
    sig_bytes(),
    sig_bytes(wavelengths_nm=_FEW_NM, header={"latitude": "5627.74N, 5627.74N"}),
    sed_bytes({"Rad. (Ref.)": 4, "Rad. (Target)": 1, "Reflect. %": 25}, wavelengths_nm=_FEW_NM),
    asd_bytes(data_format=0, description=b"panel"),
    b"///GER SIGNATUR FILE///\ntime= 30.08.2005 11:34:13\ndata=\n400 1 4\n500 1 4\n600 1 4\n",
    b"Title\nid;Cu;350;351,5;352\n007;0,5;0,1;0,2;\nb;1;0,3;0,4;0,5\n",
    b"Wavelength,R\n0.35,98\n0.4,99\n2.5,95\n",
    b"Job 1\n,ICP,ICP\nSample,Au,Cu,Unit\nUnits,g/t,ppm\nA1,1,<10,ppm\nA2,2,1.5 %,\nA3,,I.S.\n",
    b"Sample,Analyte,Value,Unit,UpLim\nA1,Cu,100,ppm,100\nA1,Cu,2,%,\nChecks\nA1 Dup,Cu,-1,ppm,\n",
    b"id,hole,from,to,type,lat,x,y,z,az,dip,Cu %\nA1,H1,0,2ft,dup,24 6 S,1,2,3,90,-60,1\n",
    b"Y Units: percent\nName\ta\t\tb\nnm\tR\tnm\tR\n400\t20\t500\t30\n410\t21\t510\t31\n420\t22\n",
    b"ENVI ASCII Plot File\nColumn 1: X\nColumn 2: a~~2\n 400 0.1\n 500 0.2\n",
    b"ENVI\nsamples=2\nlines=1\nbands=1\ndata type=4\nbbl={1,0}\nwavelength={400,500}\n",
    b" splib07a Record=1: Rock ASD\n0.1\n0.2\n",
    b"id,nm,R\na,400,0.1\na,500,0.2\nb,400,0.1\nb,500,0.3\n",
    b"A1,R," + b",".join([b"0.5"] * 60),
)


def read_everything(data):
    """Gives the data to every reader, and returns the wavelengths of what they made of it."""
    grids = []
    is_ignored("a.txt", data[:512])
    with suppress(FileFormatError):
        found = read_file("a", data)
        if isinstance(found, Scan):
            found = combine([found] * 2, Processing(cuts_nm=(990, 1900), match_nm=(976, 1010)))
        else:
            for name in found.fields:
                found.numbers(name)
        grids += [] if found.wavelengths_nm is None else [found.wavelengths_nm]
    for name in ("a", "a.hdr"):
        with suppress(FileFormatError):
            tables = read_spectra(name, data, partner=lambda _: bytes(8))
            for table in () if isinstance(tables, Scan) else tables:
                assert len(table.sample_names) == len(table.details().rows) == len(table.values)
    for unit in (None, "ppm"):
        with suppress(FileFormatError):
            for sample in read_assay_sheet("a", data, unit=unit).samples:
                assert all(0 <= result.value_pct <= 100 for result in sample.best.values())
    for reader in (read_register, read_collars, read_surveys):
        with suppress(FileFormatError):
            reader("a", data)
    with suppress(FileFormatError):
        read_sonar_row(data.decode(errors="replace"))
    with suppress(FileFormatError):
        grids.append(np.array(read_certificate("a", data))[:, 0])
    return grids


def main(seconds="60"):
    warnings.simplefilter("error")
    corpus = Path(tempfile.mkdtemp(prefix="orelight-fuzz-"))
    for index, seed in enumerate(SEEDS):
        (corpus / str(index)).write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-rss_limit_mb=1024"]
    atheris.Setup(
        [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}/", *limits], read_everything
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
