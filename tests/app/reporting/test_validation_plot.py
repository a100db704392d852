from xml.etree import ElementTree

from app.reporting.validation_plot import plot_svg
from models.report import summary
from tests.models.samples import sonar_model, spectra, trained


def test_a_classifier_has_a_plot():
    assert ElementTree.fromstring(plot_svg(sonar_model())).tag.endswith("svg")


def test_the_plot_marks_suspects_and_keeps_names_as_text():
    rows, grade = spectra(40)
    grade[0] += 2
    ids = ['<b>&"\x1b', *(f"SIM-{row}" for row in range(39))]
    model = trained(rows, grade, ids=ids, target_name="<cu>", method="pls")
    svg = plot_svg(model)
    root = ElementTree.fromstring(svg)
    squares = [title.text for title in root.findall("{*}rect/{*}title")]
    assert squares[0].startswith('<b>&"')
    assert len(squares) + len(root.findall("{*}circle")) == 40
    assert "simulated" in svg and "style" not in svg
    assert "SIMULATED" in summary(model) and "\x1b" not in summary(model)
