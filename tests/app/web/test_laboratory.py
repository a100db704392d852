"""The laboratory loop, on its pages."""

import os
import re

from playwright.sync_api import expect

from tests.app.api.user import configure, listed, ok, post
from tests.app.web.browsing import choose, download, go_to, press, stat, upload


def test_bags_go_out_and_their_assays_come_back_and_are_mended(page, server, tabs, ore, tmp_path):
    tabs.allow(422)
    grid, rows, _ = ore
    for sample_id, row in zip(('=1+"2"', "B-2", "B-3"), rows, strict=False):
        ok(post(server, "demo", sample_id, row, grid), 201)
    go_to(page, "Lab list")
    press(page, "Choose samples")
    assert b'"\'=1+""2""",' in download(page, page.get_by_text("Download CSV"))
    page.get_by_label("Send B-3").uncheck()
    press(page, "Keep as a dispatch")
    expect(page.get_by_text("2 samples from demo, listed by admin")).to_be_visible()

    go_to(page, "Assays")
    (sheet := tmp_path / "a.csv").write_text("Sample,Cu\nB-2,5000\n")
    choose(page.get_by_label("Choose a sheet"), sheet)
    page.locator("#question select").select_option("ppm")
    expect(stat(page, "Matched")).to_have_text("1")
    sheet.write_text("Sample,Cu ppm\nB-2,6000\n")
    os.utime(sheet, (1e9, 1e9))
    press(page, "Import 1 assay")
    expect(page.get_by_role("status")).to_contain_text("a.csv has been changed")
    choose(page.get_by_label("Choose a sheet"), sheet)
    press(page, "Import 1 assay")
    expect(page.get_by_text("1 assay imported")).to_be_visible()
    choose(page.get_by_label("Choose a sheet"), upload(b"Sample,Cu %\nB-2,0.7\n", "b.csv"))
    expect(stat(page, "Conflicting")).to_have_text("1")
    page.get_by_label("Replace stored").check()
    expect(page.get_by_role("row", name="The new replaces it")).to_contain_text("0.6% a.csv0.7%")
    press(page, "Import 1 assay")
    expect(page.get_by_text("1 assay imported")).to_be_visible()
    choose(page.get_by_label("Choose a sheet"), upload(b"Sample,Cu %\nB-3,9\n", "c.csv"))
    page.get_by_text("Withdraw a whole certificate").click()
    expect(page.locator("#certificates option").first).to_have_text("Choose one")
    press(page, "Import 1 assay")
    expect(page.locator("#certificates option").nth(1)).to_contain_text(
        re.compile(r"c.csv: 1 sample, loaded [^[]")
    )
    page.locator("#certificates select").select_option(index=1)
    page.get_by_label("Why it is withdrawn").fill("Another site's")
    press(page, "Withdraw certificate")
    expect(page.get_by_text("1 assay withdrawn.")).to_be_visible()
    go_to(page, "Dispatches")
    expect(page.get_by_text("1 of 2")).to_be_visible()

    page.goto(f"/measurements/{listed(server, 'demo', sample_id='B-2')[0]['id']}")
    for button, outcome in (
        ("Correct assay", "1.7% Cu by assay"),
        ("Withdraw assay", "90% interval"),
    ):
        page.get_by_text("Correct or withdraw an assay").click()
        page.get_by_label("Right value").fill("1,7")
        page.get_by_label("Why the assay changes").fill("Asked the laboratory")
        with page.expect_navigation():
            press(page, button)
        expect(page.locator("#verdict")).to_contain_text(outcome)
    expect(page.get_by_text("Earlier values (3)")).to_be_visible()

    configure(server, "demo", standards={"STD": 9})
    ok(post(server, "demo", "STD", rows[0]), 201)
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("Failed check: The check 'STD' read")
    go_to(page, "Quality")
    expect(page.get_by_text("3 scans held")).to_be_visible()
    page.get_by_text("Override").click()
    page.get_by_label("Why these grades").fill("Wrong certificate")
    press(page, "Let them decide again")
    expect(page.get_by_text("admin overrode a failed check")).to_be_visible()
