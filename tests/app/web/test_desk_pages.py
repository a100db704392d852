from playwright.sync_api import expect

from tests.app.api.user import listed, table_bytes
from tests.app.service import run_job
from tests.app.web.browsing import choose, download, go_to, press, stat, upload, wait_until_ready
from tests.drivers.files import sig_bytes


def settings_of(server):
    return server.get("/api/v1/campaigns/demo").json()["settings"]


def test_one_button_brings_every_page_alive_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    press(page, "Fill demo with simulated data")
    expect(page.locator("#total")).to_have_text("300 measurements")
    press(page, "Show older")
    expect(page.locator("#list tbody tr")).to_have_count(100)
    (row := page.locator("#list tbody tr a").nth(80)).click()
    page.wait_for_url("**/measurements/*")
    page.go_back()
    expect(row).to_be_in_viewport()
    page.get_by_label("Search").fill("dh-001")
    expect(page.locator("#total")).to_have_text("11 measurements")
    page.get_by_text("Export", exact=True).click()
    exported = download(page, page.get_by_text("Results as CSV")).decode()
    assert exported.startswith("\ufeffsample_id,") and exported.count("\n") == 12

    press(page, "Menu")
    links = page.get_by_role("navigation").get_by_role("link").all()
    for address in [link.get_attribute("href") for link in links]:
        assert page.goto(address).ok
        if address != "/docs":
            wait_until_ready(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
    expect(page.get_by_text("/api/v1/predict/copper")).to_be_visible()
    page.goto("/quality")
    expect(stat(page, "Unseen samples")).to_have_text("120")
    expect(page.get_by_role("img", name="Control chart of SIM-STD-A")).to_be_visible()

    press(page, "Menu")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/signin")
    page.goto("/quality")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_folder_is_uploaded_in_batches_that_keep_repeats_together(page, server, tmp_path):
    folder = tmp_path / "day"
    folder.mkdir()
    for number in range(207):
        (folder / f"S{number // 9}_{number % 9:03}.sig").write_bytes(sig_bytes(seed=number))
    (folder / "cut.sig").write_bytes(sig_bytes()[:300])
    (folder / "notes.txt").write_text("Windy after lunch")
    uploads = []
    page.on("request", lambda request: "dry_run=false" in request.url and uploads.append(request))
    page.get_by_label("Campaign").select_option("default")
    page.wait_for_url("**/?campaign=default")
    expect(page.locator("main")).to_contain_text("scan into a real campaign")

    go_to(page, "Import files")
    page.get_by_label("Files that share a name").check()
    choose(page.get_by_label("Choose a folder"), folder)
    press(page, "Import")
    expect(page.get_by_text("Import finished")).to_be_visible()
    expect(stat(page, "Scans or rows stored")).to_have_text("207")
    expect(page.locator(".failures tbody tr")).to_contain_text(["day/cut.sig"])
    assert len(uploads) == 2
    assert server.get("/api/v1/measurements").json()["total"] == 23
    expect(page.locator("#imports tbody tr")).to_have_count(1)

    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "again.sig"));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    page.evaluate(drop, sig_bytes(seed=0).decode())
    expect(page.locator("#chosen")).to_have_text("again.sig ready to import")
    expect(stat(page, "Already stored")).to_have_text("1")

    noisy = {"wavelengths_nm": [500, 1400, 1900, 2200], "values": [0.2, 90, -40, 0.5]}
    axis = "async curve => (await import('/static/js/plot.js')).valueRange([curve])"
    assert page.evaluate(axis, noisy) == [0, 0.55]


def test_an_import_is_previewed_answered_regrouped_and_undone(page, server, ore):
    ids = {"id": ["A_1", "A_2", "B_1"], "hole": ["DH1", "DH1", "DH10"]}
    table = table_bytes(ids, ore[0], ore[1][[0, 0, 1]] * [[10_000], [10_010], [10_000]])
    server.post("/api/v1/admin/campaigns", json={"name": "pit"}).raise_for_status()
    page.goto("/import?campaign=pit")
    page.get_by_label("A fixed number").check()
    go_to(page, "Measurements")
    page.go_back()
    expect(page.get_by_label("Files for each sample")).to_be_visible()
    page.get_by_label("None: each").check()
    choose(page.get_by_label("Choose files"), upload(table, "t.csv"))
    page.locator("#question select").select_option("ten_thousandths")
    expect(page.locator(".samples b")).to_have_text(ids["id"])
    assert listed(server, "pit") == []
    press(page, "Import")
    press(page, "Regroup t.csv")
    expect(page.locator("#regrouped .samples b")).to_have_text(["A", "B"])
    press(page, "Regroup these files")
    expect(page.get_by_text("Regrouped into 2 samples")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Undo t.csv, regrouped")
    expect(page.get_by_text("2 measurements voided, and 3 brought back")).to_be_visible()
    page.get_by_role("link", name="t.csv", exact=True).click()
    page.get_by_label("Hole", exact=True).fill("dh1")
    expect(page.locator("#total")).to_have_text("2 measurements")

    go_to(page, "Campaigns")
    press(page, "Rename pit")
    page.get_by_label("Call it").fill("Pit 1")
    press(page, "Save")
    press(page, "Archive Pit 1")
    expect(page.get_by_text("is archived, and takes no new data")).to_be_visible()
    page.goto("/measurements")
    expect(page.locator("#campaign option")).to_have_count(2)


def test_real_files_are_uploaded_and_overlaid(page, reference_data):
    files = sorted((reference_data / "instrument-files" / "sig").glob("beach*"))
    page.goto("/import?campaign=default")
    choose(page.get_by_label("Choose files"), files)
    press(page, "Import")
    expect(stat(page, "Scans or rows stored")).to_have_text(str(len(files)))
    go_to(page, "Measurements")
    for file in (files[0], files[-1]):
        page.get_by_label(f"Overlay {file.stem}").check()
        expect(page.locator(".legend")).to_contain_text(file.stem)
    expect(page.locator("#overlay canvas")).to_be_visible()


def test_every_setting_can_be_changed(page, server):
    go_to(page, "Settings")
    press(page, "Add a standard")
    typed = {"Cut-off": "0,45", "Reference life": "300", "Samples between": "7", "Name": "OREAS"}
    typed |= {"Certified": "1,25", "First cut": "1,000", "Match from": "976", "Match to": "1010"}
    for label, text in typed.items():
        page.get_by_label(label).fill(text)
    outcome = page.locator("#settings .outcome")
    for label, text, words in (
        ("First cut", "1,000", "write 1000 or 1.000"),
        ("First cut", "1000", "Give both cuts"),
        ("Second cut", "1900", "Settings saved."),
    ):
        page.get_by_label(label).fill(text)
        press(page, "Save settings")
        expect(outcome).to_contain_text(words)
    page.get_by_label("Cut-off").fill("0.45")
    expect(outcome).to_be_hidden()
    certificate = upload(b"nm,R\n300,0.98\n1400,0.99\n2600,0.95\n", "panel.csv")
    choose(page.get_by_label("Upload a certificate"), certificate)
    expect(page.locator("#certificate")).to_contain_text("3 points from 300 to 2600 nm")
    press(page, "Remove the certificate")
    expect(page.locator("#certificate")).to_contain_text("None")
    wanted = {"cutoff_pct": 0.45, "max_reference_age_s": 300, "qc_interval": 7, "panel": None}
    wanted |= {"cuts_nm": [1000, 1900], "match_nm": [976, 1010], "standards": {"OREAS": 1.25}}
    assert settings_of(server).items() >= wanted.items()


def test_a_model_is_downloaded_uploaded_and_rolled_back(page, server):
    server.post("/api/v1/admin/demo").raise_for_status()
    made = run_job(server, "calibrate", campaign="demo", method="pls")["model"]
    page.goto(f"/admin/models/{made}?campaign=default")
    expect(page.locator("#use")).to_contain_text("trained on simulated data")
    expect(page.get_by_role("button", name="Activate")).to_have_count(0)
    content = download(page, page.get_by_text("Download model"))

    page.goto("/admin/models?campaign=demo")
    with page.expect_navigation():
        choose(page.get_by_label("Upload a model"), upload(content, "site.orelight"))
    with page.expect_navigation():
        press(page, "Activate")
    assert server.get("/api/v1/campaigns/demo").json()["copper_model"] == made
    go_to(page, "Models")
    press(page, "Roll back Copper")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Demo copper")
    assert server.get("/api/v1/campaigns/demo").json()["copper_model"] != made
    go_to(page, "Models")
    expect(page.get_by_role("button", name="Roll back")).to_have_count(0)


def test_a_move_from_an_old_tab_keeps_an_id_that_was_corrected_since(page, server):
    server.post("/api/v1/admin/campaigns", json={"name": "pit"})
    server.post("/api/v1/imports", files={"files": ("A71.sig", sig_bytes())})
    path = f"/measurements/{listed(server)[0]['id']}"
    page.goto(path)
    page.get_by_text("Move only this measurement").click()
    expect(page.get_by_label("To the sample")).to_have_value("A71")
    server.patch(f"/api/v1{path}", json={"sample_id": "A17", "reason": "typo"})
    page.get_by_label("In the campaign").select_option("pit")
    page.get_by_label("Reason for the move").fill("wrong pit")
    press(page, "Move measurement")
    expect(page.get_by_role("link", name="Measurement moved")).to_have_count(1)
    assert [each["sample_id"] for each in listed(server, "pit")] == ["A17"]
