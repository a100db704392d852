import numpy as np
import pytest

from drivers.errors import FileFormatError
from drivers.formats.certificate import read_certificate


@pytest.mark.parametrize(
    "text",
    [
        "250 0.98\n1000 0.99\n2500 0.95\n",
        "Panel 12, made up\nnm;R %;uncertainty\n2500;95,0;1\n1.000;99,0;1\n250;98,0;1\n",
        "um,reflectance\n0.25,.980\n1.0,.990\n2.5,.950\n",
    ],
)
def test_any_unit_gives_nanometres_and_fractions(text):
    points = read_certificate("panel.txt", text.encode())
    np.testing.assert_allclose(points, [(250, 0.98), (1000, 0.99), (2500, 0.95)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Calibrated last year", "two columns"),
        ("250,98\n1000,0.99\n2500,95\n", "1000 nm"),
        ("250,0.98\n1000,n/a\n2500,0.95\n", "1000 nm"),
        ("250,980\n1000,990\n", "250 nm"),
        ("400,0.25\n1000,0.45\n2400,0.5\n", "25% to 50%, like a sample's"),
        ("400,0.5\n1000,0.5\n2400,0.5\n", "like a sample's"),
        ("400,0.85\n1000,0.9\n2200,0.5\n", "like a sample's"),
    ],
)
def test_what_is_no_certificate_is_refused(text, cause):
    with pytest.raises(FileFormatError, match=rf"panel\.txt: .*{cause}"):
        read_certificate("panel.txt", text.encode())
