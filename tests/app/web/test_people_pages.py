from playwright.sync_api import expect

from app.workspace.tablets import TabletDoor
from tests.app.service import client, problem


def test_a_person_is_added_given_a_tablet_and_removed(page, server, tabs):
    page.get_by_role("link", name="Tablet").click()
    expect(page.get_by_text("orelight serve --tablet")).to_be_visible()
    page.get_by_role("link", name="People").click()
    page.get_by_label("Name").fill("<b>Geóloga</b>")
    page.get_by_role("button", name="Add person").click()
    expect(page.get_by_role("cell", name="<b>Geóloga</b>", exact=True)).to_be_visible()
    key = page.get_by_label("Key", exact=True).input_value()

    origin = str(server.base_url).rstrip("/")
    server.app.state.tablet_door = TabletDoor([origin], b"", "AB " * 32)
    page.get_by_role("link", name="sign it in with a QR code").click()
    page.get_by_label("Person").select_option(index=1)
    page.get_by_role("button", name="Show the code").click()
    expect(page.get_by_alt_text("signs a tablet in")).to_be_visible()
    link = page.locator("#link").inner_text()
    tablet = tabs.open(server, link)
    expect(tablet.locator("#sign-out")).to_contain_text("<b>Geóloga</b>")
    tablet.close()

    page.goto("/admin/people")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Nobody has a key of their own")).to_be_visible()
    with client(server.base_url, key) as person:
        problem(person.get("/readyz"), 401, "wrong_key")
