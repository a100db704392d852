from models.report import summary
from tests.models.samples import copper_model, sonar_model, spectra, trained


def test_the_summary_puts_the_model_beside_pls_and_the_mean():
    text, figures = summary(copper_model()), copper_model().card.figures
    for words in ("R2", "RMSE", "Bias", "slope", "RPD", "Coverage", "PLS", "beats predicting"):
        assert words in text
    assert f"{figures['rmse']:.4g}" in text and f"{figures['mean_rmse']:.4g}" in text
    assert text.isascii() and "SIMULATED" not in text
    assert "names no instrument" in text


def test_a_classifier_has_its_own_figures():
    assert "Brier" in summary(sonar_model())


def test_a_useless_model_says_so():
    rows, grade = spectra(20)
    assert "does not beat the mean" in summary(trained(rows, grade[::-1], method="pls"))
