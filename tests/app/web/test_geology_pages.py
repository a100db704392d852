from playwright.sync_api import expect

from tests.app.api.user import rows_of, table_bytes
from tests.app.web.browsing import choose, download, go_to, press, stat, upload
from tests.models.minerals.spectra import KAOLINITE, NM


def test_from_the_demo_to_a_log_a_plan_and_a_table(page, server, tabs):
    server.post("/api/v1/admin/demo").raise_for_status()
    go_to(page, "Holes")
    page.get_by_role("link", name="Load collars and surveys").click()
    tabs.allow(422)
    collars = b"hole,odd,northing,rl,azimuth,dip\nNEW,1000,5200,500,90,-60\n"
    choose(page.locator("[name=collars]"), upload(collars, "collars.csv"))
    page.get_by_label("X column").select_option("odd")
    expect(page.locator("#lines")).to_contain_text("A negative dip was taken to point down")
    press(page, "Load 1 hole")
    page.get_by_role("link", name="See the holes").click()

    page.locator("[name=table]").select_option("benches")
    benches = rows_of(
        download(page, page.get_by_role("button", name="Download")).decode("utf-8-sig")
    )
    assert {row["source"] for row in benches} >= {"mixed", ""}
    for hole in ("SIM-1", "SIM-7"):
        page.get_by_label(f"Compare {hole}").check()
    press(page, "Show the ticked logs")
    page.get_by_label("Metres a page").fill("40,0")
    press(page, "Draw")
    page.wait_for_url("**sheet_m=40*")
    expect(page.locator(".drawing")).to_have_count(2)
    for words in ("SIMULATED", "Cut-off", "kaolinite", "Goethite", "Hematite"):
        expect(page.locator(".drawing").first).to_contain_text(words)
    page.locator(".drawing a", has_text="SIM-ALT-02").click()
    expect(page.locator("#verdict")).to_contain_text("Minerals: Kaolinite, with goethite")
    page.get_by_label("Continuum removed").check()
    expect(page.get_by_role("img", name="share of the continuum")).to_be_visible()
    page.get_by_role("link", name="place and other scans").click()
    expect(page.locator("#scans")).to_contain_text("In use")

    page.get_by_role("link", name="Plan at this level").click()
    page.get_by_role("link", name="Bench below").click()
    expect(page.get_by_label("Floor (m)")).to_have_value("490")
    expect(stat(page, "Waste")).not_to_have_text("0")
    page.locator(".drawing a", has_text="SIM-DH").last.click()
    expect(page.locator("h1")).to_contain_text("SIM-DH")

    go_to(page, "Minerals")
    own = upload(table_bytes({"id": ["pit clay"]}, NM, [KAOLINITE]), "own.csv")
    choose(page.locator("[name=file]"), own)
    page.locator("[name=group]").select_option("kaolin")
    press(page, "Add to the library")
    expect(page.get_by_text("earlier library or method: 300")).to_be_visible()
    press(page, "Remove pit clay")
    expect(page.get_by_text("There are none.")).to_be_visible()
