"""Pages whose scripts are slow to come, or never do."""

from playwright.sync_api import expect

from tests.app.api.user import listed
from tests.app.web.browsing import hold, press, scan, take_reference

CONTROLS = ":is(button, input, select, textarea):visible"


def test_a_page_offers_no_control_before_its_scripts_have_run(page):
    for address in ("/", "/minerals", "/import"):
        let_go = hold(page, "**/dom.js")
        page.goto(address, wait_until="commit")
        expect(page.locator("h1")).to_be_visible()
        assert page.locator(CONTROLS).count() == 0, address
        let_go()
        expect(page.locator("main").locator(CONTROLS).first).to_be_visible()
    hold(page, "**/dom.js")
    page.reload(wait_until="commit")
    expect(page.get_by_text("Loading… If this lasts")).to_be_visible()


def test_a_barcode_read_during_loading_is_told_of_and_no_part_of_it_is_scanned(page, server):
    take_reference(page)
    let_go = hold(page, "**/pages/scan.js")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.reload(wait_until="commit")
    expect(page.locator("#order")).to_be_visible()
    page.keyboard.type("100")
    let_go()
    page.wait_for_load_state()
    page.keyboard.type("239\n")
    page.clock.resume()
    expect(page.get_by_text("was not read. Enter it again")).to_be_visible()
    expect(page.get_by_label("Sample id to scan")).to_be_focused()
    scan(page, "100239")
    expect(page.locator("#keys-unread")).to_be_hidden()
    assert [each["sample_id"] for each in listed(server, "demo")] == ["100239"]


def test_a_page_whose_script_is_lost_says_so_and_can_be_loaded_again(page, tabs):
    tabs.allow("ERR_FAILED")
    page.route("**/forms.js", lambda route: route.abort(), times=1)
    page.goto("/admin/campaigns")
    expect(page.get_by_role("alert")).to_contain_text("Part of this page did not load")
    assert page.locator(CONTROLS).count() == 0
    page.get_by_role("alert").get_by_role("link").click()
    page.get_by_label("Name", exact=True).fill("pit")

    # A page that is being left takes no second press.
    page.evaluate(
        """addEventListener("beforeunload", () => {
            const button = document.querySelector("#create button");
            sessionStorage.onLeaving = getComputedStyle(button).visibility;
        })"""
    )
    press(page, "Create campaign")
    page.wait_for_url("**/admin/settings?campaign=pit")
    assert page.evaluate("sessionStorage.onLeaving") == "hidden"


def test_a_late_answer_never_replaces_a_newer_one(page):
    in_turn = """async () => {
        const { get, pause } = await import("/static/js/api.js");
        const [real, answers, delays] = [fetch, [], [200, 0]];
        window.fetch = async (url, options) => {
            if (url.endsWith("users")) await pause(delays.shift());
            return real(url, options);
        };
        const read = (name) => get("/admin/users").then(() => answers.push(name));
        await Promise.all(["older", "newer"].map(read));
        return answers;
    }"""
    assert page.evaluate(in_turn) == ["older", "newer"]
