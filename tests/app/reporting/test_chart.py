from xml.etree import ElementTree

from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.reporting.chart import Axis, Bar, Chart, Mark, Rule, round_ticks, svg


def test_a_log_runs_down_the_hole_and_links_to_its_samples():
    items = [
        Bar((0, 1), (0, 10), "top", link="/measurements/a?x=1&y=2"),
        Bar((0, 2), (10, 30), "deep", flagged=True),
        Mark(1, 500, "beyond"),
        Rule(x=(0.5, 0.5), dashed=True),
    ]
    log = Chart("DH-1", Axis(0, 2), Axis(0, 30, "Depth (m)", reversed=True), items)
    root = ElementTree.fromstring(svg(log))
    assert root.find("{*}a").get("href") == "/measurements/a?x=1&y=2"
    top, deep = (
        {name: float(bar.get(name)) for name in ("y", "width", "height")}
        for bar in root.findall(".//{*}rect[{*}title]")
    )
    assert abs(top["y"] + top["height"] - deep["y"]) < 0.2
    assert abs(deep["width"] - 2 * top["width"]) < 0.2
    assert abs(float(root.find("{*}circle").get("cy")) - deep["y"] - deep["height"]) < 0.2


@settings(max_examples=50, derandomize=True)
@given(st.text(st.characters(exclude_categories=())))
@example('"><script>&\ud800')
def test_words_stay_words_wherever_they_go(words):
    def tags(text):
        axis = Axis(0, 1, text, [(0, text)])
        chart = Chart(text, axis, axis, [Mark(0, 0, text, link=text)], headings=[text])
        return [(each.tag, each.keys()) for each in ElementTree.fromstring(svg(chart)).iter()]

    assert tags(f"/{words}") == tags("/plain")


@settings(derandomize=True)
@given(st.floats(-1e7, 1e7), st.floats(1e-4, 1e6))
def test_ticks_are_few_and_say_their_values(low, span):
    ticks = round_ticks(low, low + span)
    assert 2 <= len({words for _, words in ticks}) == len(ticks) <= 8
    for value, words in ticks:
        assert abs(float(words) - value) < span / 1000
        assert low - span / 1000 <= value <= low + 1.001 * span
