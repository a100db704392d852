"""The manual's examples run, and its links lead somewhere."""

import json
import re

import numpy as np
import pytest
import xlsxwriter

from app.domain.events import CLI
from app.jobs.kinds import KINDS
from tests.app.api.user import (
    activate,
    create,
    get,
    listed,
    ok,
    rock_file,
    send_assays,
    send_files,
)
from tests.app.manual import ROOT, examples, shell
from tests.app.service import environment, follow, orelight, run_job, server_process, wait_for
from tests.drivers.files import sig_bytes

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_api_examples_and_the_start_up_call(tmp_path):
    env = environment(tmp_path / "my data", admin_key=None, operator_key=None)
    with server_process(env, log := tmp_path / "log") as api:
        call = wait_for(lambda: re.search(r"curl .*", log.read_text()))[0]
        assert '"status":"ok"' in shell(call, {}, tmp_path)
        script = examples("api.md", "sh").replace("http://127.0.0.1:8000", str(api.base_url))
        output = shell(script, env, tmp_path)
    for shown in ('"sample_id":"SIM-1-00001"', "out_of_domain", '"imported":60', '"rescore"'):
        assert shown in output


def test_the_error_codes_and_routes_that_the_api_page_names_exist(sqlite_api):
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "app").rglob("*.py"))
    codes = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| \d{3} \|(.*?)\|", page, re.MULTILINE)))
    assert codes and [code for code in codes if f'"{code}"' not in source] == []
    paths = ("/openapi.json", "/docs", *ok(sqlite_api.get("/openapi.json"))["paths"])
    routes = re.findall(r"`(?:[A-Z]+ )?(/[\w/{}.-]*[\w}])[`?]", page.replace("`/api/v1`", ""))
    assert routes and [end for end in routes if not any(p.endswith(end) for p in paths)] == []


def test_the_first_day_s_sheets_fit_its_spectra(tmp_path, sqlite_env, sqlite_api):
    api, campaign = sqlite_api, "practice"
    sheet = {file.stem: file.read_bytes() for file in (ROOT / "docs" / "practice").iterdir()}
    shell(examples("field-guide.md", "sh"), sqlite_env, tmp_path)
    create(api, campaign, simulated=True, cutoff_pct=0.8)
    register = {"file": ("register.csv", sheet["register"])}
    ok(api.post("/api/v1/campaigns/practice/register", files=register))
    send_files(api, {file.name: file.read_bytes() for file in tmp_path.glob("week-*")}, campaign)
    ok(send_assays(api, campaign, sheet["certificate"]))
    assert run_job(api, "calibrate", campaign=campaign, method="pls")["state"] == "done"
    model = get(api, "admin/models")[0]
    assert model["card"]["validated_by"] == "hole" and model["card"]["figures"]["r2"] > 0.9
    ok(activate(api, campaign, model["id"]))
    assert run_job(api, "rescore", campaign=campaign)["state"] == "done"
    collars = {"collars": ("collars.csv", sheet["collars"])}
    ok(api.post("/api/v1/admin/campaigns/practice/holes", files=collars))
    assert get(api, "campaigns/practice/holes")["without_collar"] == 0
    for hole, decider in {"SIM-B": "assay", "SIM-G": "model"}.items():
        found = listed(api, campaign, hole=hole)
        assert [each["result"]["decided_by"] for each in found] == [decider] * 12


def test_the_python_example(capsys):
    exec(examples("api.md", "python"), {})
    assert float(capsys.readouterr().out) > 0.85


@pytest.mark.long
def test_the_calibration_examples(tmp_path, sqlite_env, ore):
    grid, rows, grades = ore
    (tmp_path / "scans").mkdir()
    with xlsxwriter.Workbook(tmp_path / "lab.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Sample", "Cu (%)"])
        for n, row in enumerate(rows[:40].clip(0, 1)):
            scan = sig_bytes(lambda nm, row=row: np.interp(nm, grid, row), seed=n)
            (tmp_path / "scans" / f"A{n}_000.sig").write_bytes(scan)
            sheet.write_row(n + 1, 0, [f"A{n}", grades[n]])
    orelight(sqlite_env, "simulate", "--count", 3, "--seed", 1, "--out", tmp_path / "new.csv")
    newest = (
        """$(orelight models | python -c "print(__import__('json').loads(input())[0]['id'])")"""
    )
    script = examples("calibration.md", "sh").replace("activate MODEL", f"activate {newest}")
    assert "Re-scored 40 measurements" in shell(script, sqlite_env, tmp_path)
    assert len((tmp_path / "grades.csv").read_text().splitlines()) == 4


def test_the_move_to_postgres(tmp_path, sqlite_env, postgres):
    orelight(sqlite_env, "demo")
    url = postgres.new_database()
    script = examples("deployment.md", "sh", containing="orelight backup")
    shell(script.replace("postgresql://orelight@server/orelight", url), sqlite_env, tmp_path)
    moved = orelight(environment(tmp_path, url), "measurements", "--campaign", "demo")
    assert "SIM-DH-0240" in moved.stdout


def test_the_example_of_a_new_target(tmp_path, sqlite_env):
    printed = shell(examples("architecture.md", "sh"), sqlite_env, tmp_path)
    (newest,) = json.loads(printed.splitlines()[-1])["items"]
    assert newest["analytes"]["Mo"]["model_name"] == "mo"


def test_the_example_of_a_new_kind_of_job(sqlite_api, monkeypatch):
    api, example = sqlite_api, {}
    exec(examples("architecture.md", "python"), example)
    monkeypatch.setitem(KINDS, "void_bad_scans", (example["VoidBadScans"], example["run"]))
    send_files(api, {"dark.sig": sig_bytes(lambda nm: 0 * nm), "rock.sig": rock_file()})
    job = example["start"](
        api.app.state.site, "default", example["VoidBadScans"](reason="bad"), CLI
    )
    assert follow(api, f"/api/v1/admin/jobs/{job.id}")["state"] == "done"
    assert [each["sample_id"] for each in listed(api)] == ["rock"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
