"""Running the manual's examples."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.app.service import PROGRAM

ROOT = Path(__file__).parents[2]


def examples(page, language, containing=""):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    found = [block for block in blocks if containing in block]
    assert found
    return "\n".join(found)


def shell(script, env, folder):
    for program in ("bash", *re.findall(r"\b(?:curl|openssl)\b", script)):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    path = {"PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}", "no_proxy": "*"}
    command = ["bash", "-euo", "pipefail", "-c", script]
    path["PYTHONPATH"] = str(ROOT)  # This checkout, whichever one is installed.
    done = subprocess.run(command, env=env | path, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
