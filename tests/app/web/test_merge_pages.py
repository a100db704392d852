from playwright.sync_api import expect

from tests.app.api.user import configure, get, ok
from tests.app.merging.pits import Pit, Pits
from tests.app.service import follow, problem
from tests.app.web.browsing import choose, go_to, press, stat, upload


def test_backing_up_merging_and_settling(server, page, tmp_path, opened_once):
    with Pits(tmp_path, opened_once) as pits:
        south = pits.new()
        south.configure(cutoff_pct=0.4)
        south.scan("A-1", hole="DH1")
        south.load("F_1")
        file = south.backup()
    configure(server, "default", cutoff_pct=0.6)
    site = Pit(server.app.state.site, None, tmp_path)
    site.scan("A-1", hole="DH2")
    site.activate(1)

    go_to(page, "Backups")
    expect(page.locator("#problem")).to_contain_text("own disk")
    (drive := tmp_path / "usb").mkdir()
    page.get_by_label("Folder").fill(f'"{drive}"')
    press(page, "Save")
    expect(page.locator("#age")).to_have_text("Last backup: just now")
    assert len(list(drive.glob("*.backup"))) == 1

    go_to(page, "Merge")
    expect(page.locator("#last-backup")).to_have_text("just now")
    choose(page.get_by_label("Backup file"), upload(b"id,Cu\n" * 99, "lab.csv"))
    press(page, "Preview")
    expect(page.locator("#run .outcome")).to_contain_text("lab.csv is damaged, or is not an")
    page.get_by_label("Or its path").fill(str(file))
    press(page, "Preview")
    expect(page.locator("#report")).to_contain_text("2 conflicts would be left")
    expect(stat(page, "Measurements")).to_have_text("2")
    assert len(site.measurements()) == 1
    press(page, "Merge")
    expect(page.locator("#conflicts h2")).to_have_text("Conflicts to settle: 2")
    expect(page.locator("#report")).to_contain_text("has yet to grade 3 measurements")
    press(page, "Use other: A setting")
    expect(page.locator("#conflicts h2")).to_have_text("Conflicts to settle: 1")
    page.once("dialog", lambda dialog: dialog.accept("A-2"))
    press(page, "New id: Sample A-1")
    expect(page.locator("#open")).to_have_text("There are none to settle.")
    assert site.site.campaign("default").settings.cutoff_pct == 0.4
    assert [each.sample_id for each in site.measurements()] == ["A-1", "F_1", "A-2"]

    settled = get(server, "admin/conflicts", settled=True)["items"][0]
    again = server.post(f"/api/v1/admin/conflicts/{settled['id']}/settle", json={"choice": "kept"})
    problem(again, 409, "already_settled")
    problem(server.post("/api/v1/admin/merges", json={"path": "south.backup"}), 422, "no_such_file")
    with site.site.write():  # Which holds the merge up until it has been cancelled.
        sent = server.post("/api/v1/admin/merges/upload", files={"file": file.read_bytes()})
        url = f"/api/v1/admin/merges/{ok(sent, 202)['id']}"
        problem(
            server.post("/api/v1/admin/merges", json={"path": str(file)}), 409, "merge_under_way"
        )
        ok(server.post(f"{url}/cancel"))
    assert follow(server, url)["state"] == "cancelled"
    assert not list(site.site.settings.folder().glob("orelight-unfinished-*"))
