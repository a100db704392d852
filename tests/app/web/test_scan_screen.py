import re

from playwright.sync_api import expect

from drivers.simulator.scene import SceneFault, grade_of
from tests.app.api.user import activate, model_file, ok, upload
from tests.app.service import environment, serving
from tests.app.web.browsing import beep, choose, go_to, hold, press, scan, take_reference
from tests.app.web.browsing import upload as as_file
from tests.drivers.files import sig_bytes

ID = "Sample id to scan"


def configure(server, **settings):
    server.patch("/api/v1/admin/campaigns/demo", json=settings).raise_for_status()


def newest(server, campaign="demo"):
    return server.get("/api/v1/measurements", params={"campaign": campaign}).json()["items"][0]


def where(server, campaign="demo"):
    last = newest(server, campaign)
    return tuple(last[name] for name in ("sample_id", "purpose", "hole", "from_m", "to_m"))


def type_in(page, **fields):
    for name, text in fields.items():
        page.locator(f"#order [name={name}]").fill(text)


def shows(page, sample_id):
    expect(page.locator("#verdict .sample:has(time) b")).to_have_text(sample_id)


def offers(page, sample_id):
    expect(page.get_by_label(ID)).to_have_value(sample_id)


def enter(page, sample_id):
    """Accept the id on offer."""
    offers(page, sample_id)
    page.keyboard.press("Enter")
    shows(page, sample_id)


def test_a_newcomer_gets_a_grade_and_a_second_tablet_shows_it(page, server, tabs):
    expect(page.locator("#verdict")).to_contain_text("Take a reference")
    expect(page.locator("#sign-out")).to_be_in_viewport(ratio=1)
    take_reference(page)
    verdict = scan(page, "A-009")
    result = newest(server)["result"]
    for words in (
        result["decision"].upper().replace("_", " "),
        f"{result['copper_pct']:.2f}% Cu",
        f"{result['low_pct']:.2f} to {result['high_pct']:.2f}",
        "SIMULATED",
    ):
        expect(verdict).to_contain_text(words)
    expect(page.locator(".legend")).to_contain_text("10 repeats")
    expect(page.get_by_label(ID)).to_have_value("A-010")
    expect(page.get_by_label(ID)).to_be_focused()
    expect(tabs.open(server).locator("#verdict")).to_have_text(verdict.text_content())

    # A barcode replaces the offered id, even if a button has the focus.
    page.get_by_role("button", name="Take reference").focus()
    page.keyboard.type("a-009")
    expect(page.get_by_label(ID)).to_have_value("a-009")
    expect(page.locator("#repeated")).to_contain_text("already has 1 measurement")
    expect(verdict).to_have_class("past")
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("Repeated id")
    expect(verdict).not_to_have_class("past")


def test_a_refusal_replaces_the_previous_verdict(page, server, tabs, clock, bench):
    tabs.allow(409)
    configure(server, cutoff_pct=None)
    page.reload()
    take_reference(page)
    verdict = scan(page, "A-1")
    expect(verdict).to_contain_text("No cut-off, so no decision")

    clock.advance(601)
    expect(page.locator("#countdown")).to_have_text("Expired")
    beep(page, "B-7")
    expect(verdict).to_contain_text(re.compile("^B-7NOT SCANNED.*Take reference"))
    expect(verdict).not_to_contain_text("% Cu")
    take_reference(page)
    expect(page.locator("#drift")).to_contain_text("drift +")

    bench.scene.inject(SceneFault.PANEL_LEFT, scans=10)
    page.get_by_label("From (m)").fill("2,5")
    page.keyboard.press("Enter")
    expect(page.get_by_label(ID)).to_be_focused()
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("BAD SCAN")
    expect(page.get_by_label(ID)).to_have_value("B-7")
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("% Cu")
    assert (newest(server)["sample_id"], newest(server)["from_m"]) == ("B-7", 2.5)


def test_pause_cancel_and_a_lost_connection(page, server, tabs, clock, bench, monkeypatch):
    tabs.allow("ERR_INTERNET_DISCONNECTED")
    take_reference(page)
    take_scan = bench.instrument.take_scan

    def slow_scan(*arguments):
        found = take_scan(*arguments)
        clock.advance(250)
        return found

    monkeypatch.setattr(bench.instrument, "take_scan", slow_scan)
    type_in(page, hole="DH1", from_m="50", to_m="51")
    beep(page, "A-1")
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text("PAUSED3 of 10")
    beep(page, "A-1")
    offers(page, "")
    expect(page.locator("#order-outcome")).to_be_empty()
    beep(page, "A-2")
    expect(page.locator("#order-outcome")).to_contain_text("A-2 was not scanned")
    page.reload()
    expect(verdict).to_contain_text("A-1DH1, 50–51 mPAUSED")
    expect(page.locator(".legend")).to_contain_text("3 repeats")
    press(page, "Cancel scan")
    expect(verdict).to_contain_text("CANCELLED")
    offers(page, "A-1")
    monkeypatch.undo()

    page.context.set_offline(True)
    beep(page, "X-9")
    expect(verdict).to_contain_text("X-9NOT SCANNEDOrelight is not answering")
    page.context.set_offline(False)
    expect(verdict).to_contain_text("X-9NOT SCANNEDPut the white panel")
    expect(page.locator("#away")).to_be_hidden()
    take_reference(page)
    enter(page, "X-9")
    assert where(server) == ("X-9", "sample", "DH1", None, None)


def test_checks_never_take_a_bags_id_or_depth(server, tabs, bench):
    standards = {"STD-A": round(grade_of("STD-A"), 2), "STD-B": 1}
    configure(server, repeats=3, qc_interval=1, standards=standards)
    page = tabs.open(server, viewport={"width": 768, "height": 1024})
    take_reference(page)
    type_in(page, hole="DH1", from_m="0", to_m="2")
    beep(page, "A-1")
    expect(page.locator("#verdict .sample:has(time)")).to_contain_text("A-1DH1, 0–2 m")

    press(page, "Scan a standard next")
    offers(page, "")
    bench.scene.inject(SceneFault.PANEL_LEFT, scans=3)
    expect(scan(page, "STD-A")).to_contain_text("BAD SCAN")
    offers(page, "STD-A")
    expect(page.locator("#check-due")).to_contain_text("A standard is due")
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("CHECK")
    assert where(server) == ("STD-A", "standard", None, None, None)

    for bag, check, name in (("A-2", "blank", "BLANK"), ("A-3", "duplicate", "A-3")):
        enter(page, bag)
        press(page, f"Scan a {check} next")
        enter(page, name)
        expect(page.locator("#verdict")).to_contain_text(check.capitalize())
    enter(page, "A-4")
    assert where(server) == ("A-4", "sample", "DH1", 6, 8)
    type_in(page, hole="DH2", from_m="10")
    beep(page, "std-a")
    shows(page, "STD-A")
    assert where(server) == ("STD-A", "standard", None, None, None)
    enter(page, "A-5")
    assert where(server) == ("A-5", "sample", "DH2", 10, 12)
    assert server.get("/api/v1/campaigns/demo/next").json()["warnings"] == []


def test_a_barcode_is_an_id_and_what_is_typed_stays_with_its_bag(page, server, tabs):
    tabs.allow(409)
    tabs.allow(422)
    configure(server, repeats=1)
    take_reference(page)
    type_in(page, hole="DH1", from_m="30", to_m="31")
    beep(page, "100239")
    shows(page, "100239")
    expect(page.get_by_label("To (m)")).to_have_value("32")
    page.get_by_label("To (m)").click()
    beep(page, "100240", typed="33")
    shows(page, "100240")
    assert where(server) == ("100240", "sample", "DH1", 31, 33)

    let_go = hold(page, "**/measure")
    offers(page, "100241")
    page.keyboard.press("Enter")
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text("STARTING")
    type_in(page, to_m="37,5")
    let_go()
    offers(page, "100242")
    expect(page.get_by_label("To (m)")).to_have_value("37,5")
    beep(page, "100242")
    shows(page, "100242")
    assert where(server) == ("100242", "sample", "DH1", 35, 37.5)

    beep(page, "100245")
    expect(verdict).to_contain_text("CHECK THE BAG100243 was expected")
    type_in(page, to_m="3")
    beep(page, "100245")
    expect(verdict).to_contain_text("The From depth is greater than the To depth")

    correction = {"sample_id": "100300", "reason": "Misread"}
    ok(server.patch(f"/api/v1/measurements/{newest(server)['id']}", json=correction))
    stale = {"campaign": "demo", "sample_id": "100243", "offered": True}
    assert server.post("/api/v1/instrument/measure", json=stale).json()["code"] == "offer_changed"
    page.goto("/")
    offers(page, "100301")
    expect(page.get_by_label("Hole")).to_have_value("DH1")

    page.evaluate(
        """() => {
            const real = AbortSignal.timeout.bind(AbortSignal);
            AbortSignal.timeout = (ms) => real(ms / 10);
        }"""
    )
    hold(page, "**/measure")
    beep(page, "B-1")
    expect(verdict).to_contain_text("B-1NOT SCANNED")


def test_a_register_brings_up_each_bag_and_questions_strangers(page, server, tabs):
    tabs.allow(409)
    configure(server, repeats=1)
    go_to(page, "Register")
    sheet = b"Sample,Hole,From,To,Type\nR1,DH7,0,2,\nR2,,,,Blank\nR3,DH7,3,4,\nR4,DH7,4,5,\n"
    choose(page.locator("#file"), as_file(sheet, "tray.csv"))
    expect(page.locator("#lines")).to_contain_text("DH7 has no sample from 2 to 3 m")
    press(page, "Load the register")
    page.get_by_role("link", name="Go on to scan").click()
    take_reference(page)
    expect(page.locator("#bag")).to_contain_text("DH7, 0–2 m")
    beep(page, "r3")
    verdict = page.locator("#verdict")
    expect(verdict.locator(".sample:has(time)")).to_contain_text("R3DH7, 3–4 m")
    expect(page.locator("#upcoming b")).to_have_text(["R4", "R1", "R2"])
    expect(scan(page, "R2")).to_contain_text("Blank")
    for _ in range(2):
        beep(page, "R9")
        expect(verdict).to_contain_text("R9 is not in the register")
        page.wait_for_timeout(450)
    assert where(server)[0] == "R2"
    enter(page, "R9")
    assert where(server) == ("R9", "sample", None, None, None)


def test_a_check_is_prompted_and_a_mistake_is_mended(page, server):
    configure(server, qc_interval=1, standards={"STD-A": 1.2})
    page.reload()
    take_reference(page)
    scan(page, "A-1")
    press(page, "Scan a standard next")
    expect(scan(page, "<b>2</b>")).to_contain_text(re.compile("Standard.*CHECK.*% Cu"))
    expect(page.locator("#recent .tag").first).to_have_text("CHECK")
    assert (newest(server)["purpose"], newest(server)["qc_of"]) == ("standard", "STD-A")
    expect(page.get_by_role("radio", name="Sample")).to_be_checked()

    page.get_by_role("link", name="<b>2</b>").click()
    expect(page.locator("#plot canvas")).to_be_visible()
    page.get_by_text("Correct the id or details").click()
    page.get_by_label("Sample id").fill("A-2")
    page.get_by_label("Reason for the correction").fill("Misread bag")
    with page.expect_navigation():
        press(page, "Save correction")
    expect(page.locator("#history")).to_contain_text("<b>2</b> → A-2 · Reason: Misread bag")
    assert newest(server)["qc_of"] == "STD-A"
    page.get_by_text("Void this measurement").click()
    page.get_by_label("Reason for voiding").fill("Wet")
    press(page, "Void measurement")
    expect(page.locator("#verdict")).to_contain_text("VOIDEDWet")
    go_to(page, "Audit trail")
    expect(page.locator("tbody tr").first).to_contain_text("Measurement voided")
    go_to(page, "Scan")
    expect(page.locator("#verdict")).to_contain_text("VOIDED")


def test_a_result_of_a_replaced_model_says_so(page, server):
    take_reference(page)
    verdict = scan(page, "A-1")
    expect(verdict).not_to_contain_text("active model")
    ok(activate(server, "demo", upload(server, model_file())))
    expect(verdict).to_contain_text("Not by the active model")
    go_to(page, "Measurements")
    expect(page.locator("#list")).to_contain_text("Not by the active model")


def test_a_watched_folder_is_chosen_and_its_files_are_sorted_out(page, server, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    ok(server.post("/api/v1/admin/campaigns", json={"name": "pit 2"}), 201)
    page.goto("/admin/instrument?campaign=pit 2")
    page.get_by_label("A folder in which").check()
    page.locator("[name=folder]").fill(str(folder))
    press(page, "Use this instrument")
    expect(page.locator("#choice .outcome")).to_contain_text("Saved")
    page.goto("/")
    page.get_by_label("Repeats", exact=True).fill("3")
    type_in(page, hole="DH2")
    page.reload()
    expect(page.get_by_label("Campaign")).to_have_value("pit 2")
    expect(page.locator("#countdown")).to_have_text("In each file")
    expect(page.get_by_role("button", name="Take reference")).to_be_hidden()
    beep(page, "R-1")
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text("0 of 3 files")
    for seed, name in enumerate("xxyy"):
        (folder / f"{name}_{seed:03}.sig").write_bytes(sig_bytes(seed=seed))
    expect(page.locator("#unasked label")).to_have_text(["y_002.sig", "y_003.sig"])
    press(page, "Finish with 2 files")
    expect(verdict).to_contain_text("UNCALIBRATED")
    expect(page.get_by_text("SIMULATED", exact=True)).to_be_hidden()
    for box in page.locator("#unasked input").all():
        box.check()
    press(page, "Give the ticked files to R-2")
    expect(page.locator("#files")).to_be_hidden()
    assert where(server, "pit 2") == ("R-2", "sample", "DH2", None, None)


def test_a_failed_instrument_is_named(tabs, tmp_path):
    with serving(environment(tmp_path / "data", instrument="typo")) as server:
        page = tabs.open(server)
        expect(page.locator("#verdict")).to_contain_text("Not readyThe instrument is 'typo'")
        tabs.close()
