import csv
import io
from urllib.parse import quote

from playwright.sync_api import expect

from drivers.simulator.ore import simulate
from drivers.simulator.scene import grade_of
from models import modelfile
from models.shipped import shipped
from tests.app.api.user import activate, listed, model_file, ok, post
from tests.app.api.user import upload as upload_model
from tests.app.service import follow
from tests.app.web.browsing import (
    choose,
    download,
    go_to,
    press,
    scan,
    stat,
    take_reference,
    upload,
)

NAME = "Pit #2 & co"
IDS = [f"P-{number:03}" for number in range(1, 71)]


def untidy_sheet(ids):
    lines = ["Laboratoire Münster;;", "Certificate 2291;;", ";;", "Sample No.;Au g/t;Cu %"]
    lines += [f" {each.lower()} ;<0,01;{grade_of(each):.3f}".replace(".", ",") for each in ids]
    return "\r\n".join([*lines, "P-999;0,02;1,5", ";;"]).encode("cp1252")


def test_a_whole_campaign_from_the_browser(page, server):
    go_to(page, "Campaigns")
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Cut-off").fill("1,0")
    page.get_by_label("Simulated:").check()
    press(page, "Create campaign")
    page.wait_for_url("**/admin/settings?*")
    page.get_by_label("Repeats").fill("3")
    press(page, "Save settings")
    expect(page.get_by_text("Settings saved.")).to_be_visible()

    go_to(page, "Scan")
    take_reference(page)
    expect(scan(page, IDS[0])).to_contain_text("UNCALIBRATED")
    expect(page.get_by_label("Sample id to scan")).to_have_value(IDS[1])
    page.keyboard.press("Enter")
    expect(page.locator("#recent tbody tr")).to_have_count(2)
    for sample_id in IDS[2:]:  # The rest of the tray, from another device.
        order = {"campaign": NAME, "sample_id": sample_id}
        follow(server, server.post("/api/v1/instrument/measure", json=order).json()["url"])

    go_to(page, "Lab list")
    page.get_by_label("Number of samples").fill("55")
    press(page, "Choose samples")
    sheet = download(page, page.get_by_role("link", name="Download CSV")).decode("utf-8-sig")
    sent = [row["sample_id"] for row in csv.DictReader(io.StringIO(sheet))]
    assert len(set(sent) & set(IDS)) == 55

    go_to(page, "Assays")
    choose(page.get_by_label("Choose a sheet"), upload(untidy_sheet(sent), "lab.csv"))
    expect(stat(page, "Matched")).to_have_text("55")
    expect(stat(page, "Unmatched")).to_have_text("1")
    page.locator("#store").click()
    page.get_by_role("link", name="Go on to calibrate").click()

    press(page, "Calibrate")
    expect(page.locator("#all-models")).to_contain_text(NAME)
    page.get_by_role("link", name="Read the validation report").click()
    expect(page.get_by_text("This model beats predicting the mean.")).to_be_visible()
    expect(page.get_by_role("img", name="Predicted against laboratory")).to_be_visible()
    expect(page.locator("#calls")).to_contain_text("At a cut-off of 1% Cu")
    page.get_by_label("Cut-off").fill("0,8")
    press(page, "Try this cut-off")
    expect(page.locator("#calls")).to_contain_text("At a cut-off of 0.8% Cu")
    press(page, "See what would change")
    expect(stat(page, "Would get another answer")).to_have_text(str(70 - len(sent)))
    with page.expect_navigation():
        press(page, "Activate")
    page.get_by_role("link", name="See the results").click()
    expect(page.locator("#total")).to_have_text("70 measurements")

    stored = server.get("/api/v1/measurements", params={"campaign": NAME, "limit": 100}).json()
    for decision, is_ore in (("ore", True), ("waste", False)):
        ids = [m["sample_id"] for m in stored["items"] if m["result"]["decision"] == decision]
        assert sum((grade_of(each) >= 1) == is_ore for each in ids) >= 0.9 * len(ids) > 0
        page.get_by_label("Decision").select_option(decision)
        expect(page.locator("#list a")).to_have_text(ids[:50])

    go_to(page, "Scan")
    expect(page.get_by_label("Sample id to scan")).to_have_value("P-071")
    rich = sorted(sent, key=grade_of)[-8]
    expect(scan(page, rich).locator(".word")).to_have_text("ORE")

    go_to(page, "Rescans")
    page.get_by_label(rich).check()
    press(page, "Mark as rescans")
    expect(page.locator("#done")).to_contain_text("1 sample rescanned wet")

    ok(activate(server, quote(NAME), upload_model(server, model_file(analyte="Mo"))))
    made = ok(post(server, NAME, "M-1", simulate(1, seed=1)[1][0]), 201)
    page.goto(f"/measurements/{made['id']}")
    expect(page.locator("#facts")).to_contain_text("Mo, predicted")
    expect(page.locator("#history")).to_contain_text("Other analytes")

    go_to(page, "Report")
    report = page.get_by_role("article")
    for words in (NAME, "screening results", "SIMULATED", "HR-1024", "Cut-off 1% Cu", "QA/QC"):
        expect(report).to_contain_text(words)
    expect(stat(page, "Spectra")).to_have_text("72")
    assert page.pdf().startswith(b"%PDF")
    saved = download(page, page.get_by_role("link", name="Download as one file"))
    assert b"screening results" in saved


def test_sonar_rows_are_pasted_whole_and_confirmed(page, server, tabs):
    go_to(page, "Sonar")
    energies = modelfile.load(shipped("sonar")).examples[0].round(4).tolist()
    said = server.post("/api/v1/predict/sonar", json={"returns": [energies]}).json()
    cells, verdict = [f"{energy:.4f}" for energy in energies], page.locator("#verdict")

    def classify(text):
        page.get_by_label("Energies").fill(text)
        expect(verdict).to_contain_text("Rock or metal?")
        press(page, "Classify")

    page.get_by_label("Sample id").fill("typed")
    for text in (";".join(cells).replace(".", ","), ",".join(["S7", *cells, "M"]), " ".join(cells)):
        classify(text)
        expect(verdict.locator(".word")).to_have_text(said["label"][0].upper())
    percent = min(round(100 * said["probability"][0]), 99)
    expect(verdict).to_contain_text(f"{percent}% probability of {said['label'][0]}")
    page.get_by_label("Confirmed label").fill("R")
    press(page, "Confirm")
    expect(page.locator("#confirm")).to_contain_text("is confirmed as rock")
    stored = [(each["sample_id"][:5], each["confirmed_label"]) for each in listed(server, "demo")]
    assert stored == [("typed", None), ("S7", "metal"), ("sonar", "rock")]

    tabs.allow(422)
    for wrong, cause in ((cells[1:], "this has 59"), (["-0.1", *cells[1:]], "negative")):
        classify(",".join(wrong))
        expect(page.locator("#return").get_by_role("status")).to_contain_text(cause)
