"""Every example in the manual of release 0.1.0 still runs.

Those that today's manual has word for word are run by its own tests, so only the others run here.
"""

import re

import numpy as np
import pytest
import xlsxwriter

from drivers.simulator.ore import simulate
from drivers.svc.profile import load_profile
from tests.app.manual import ROOT, shell
from tests.app.postgres import running_postgres
from tests.app.service import environment, orelight, process, server_process, wait_for
from tests.drivers.files import sig_bytes
from tests.released import frozen


def code_blocks(file):
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    return re.findall(r"^```\w+\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def api_calls(script, env, folder):
    with server_process(env, folder / "log") as api:
        shell(script.replace("http://127.0.0.1:8000", str(api.base_url)), env, folder)


def python(script, env, folder):
    exec(script, {})


def calibration(script, env, folder):
    grid, rows, grades = simulate(40, seed=11)
    (folder / "scans").mkdir()
    with xlsxwriter.Workbook(folder / "lab.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Sample", "Cu (%)"])
        for n, row in enumerate(rows.clip(0, 1)):
            scan = sig_bytes(lambda nm, row=row: np.interp(nm, grid, row), seed=n)
            (folder / "scans" / f"A{n}_000.sig").write_bytes(scan)
            sheet.write_row(n + 1, 0, [f"A{n}", grades[n]])
    orelight(env, "simulate", "--count", 3, "--seed", 1, "--out", folder / "new.csv")
    newest = "$(orelight models | python -c \"print(__import__('json').loads(input())[0]['id'])\")"
    shell(script.replace("activate MODEL", f"activate {newest}"), env, folder)


def tls(script, env, folder):
    certificates, _, options = script.partition("orelight serve")
    shell(certificates, env, folder)
    options = options.replace("$ADDRESS", "127.0.0.1").split()
    with process(env, folder / "log", "serve", "--port", 0, *options, cwd=folder):
        wait_for(lambda: "https://" in (folder / "log").read_text())


def move_to_postgres(script, env, folder):
    orelight(env, "demo")
    with running_postgres() as server:
        url = server.new_database()
        shell(script.replace("postgresql://orelight@server/orelight", url), env, folder)


def serial_profile(text, env, folder):
    (folder / "profile.toml").write_text(text)
    assert load_profile(str(folder / "profile.toml")).channels == 1024


# The page, what runs its blocks, the blocks that others build on, and those others.
EXAMPLES = [
    ("api", api_calls, [0, 1], [2, 3, 4, 5]),
    ("api", python, [], [6]),
    ("calibration", calibration, [0], [1]),
    ("deployment", tls, [], [0]),
    ("deployment", move_to_postgres, [], [1]),
    ("instruments", serial_profile, [], [0]),
]


@pytest.mark.parametrize("page", sorted({page for page, *_ in EXAMPLES}))
@pytest.mark.long
def test_a_released_example_is_still_in_the_manual_or_runs(page, tmp_path):
    then = code_blocks(frozen.FOLDER / "manual" / f"{page}.txt")
    now = code_blocks(ROOT / "docs" / f"{page}.md")
    covered = {number for number, block in enumerate(then) if block in now}
    for run, first, others in (example[1:] for example in EXAMPLES if example[0] == page):
        if not covered >= {*first, *others}:
            chosen = first + [number for number in others if number not in covered]
            (folder := tmp_path / run.__name__).mkdir()
            env = environment(folder / "data", admin_key=None, operator_key=None)
            run("\n".join(then[number] for number in chosen), env, folder)
            covered |= {*chosen}
    assert then and covered == set(range(len(then)))
