"""What make.cmd does once there is an environment: install if need be, then run or test."""

import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = {"run": ".", "test": ".[test]"}
# The others need Postgres, Chromium, bash or POSIX signals.
WINDOWS_TESTS = ["tests/drivers", "tests/models", "tests/app/api", "tests/app/laptop"]
WITHOUT_POSTGRES = "not postgres and not database_outage"


def install(task: str) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = Path(sys.prefix) / f"installed-{task}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing the libraries. This needs the network, once.", flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "-c", "constraints.txt"]
    if failure := subprocess.call([*pip, "-e", PROJECT[task]], cwd=ROOT):
        sys.exit(failure)
    stamp.write_bytes(wanted)


def main(task: str = "", *options: str) -> int | str:
    if task not in PROJECT:
        return r"Usage: .\make run [options of orelight serve], or .\make test [options of pytest]"
    install(task)
    # Ctrl-C reaches the child too, which is given the time to stop cleanly.
    signal.signal(signal.SIGINT, lambda *_: None)
    if task == "run":
        return subprocess.call([Path(sys.executable).with_name("orelight"), "serve", *options])
    pytest = [sys.executable, "-m", "pytest", "-o", f"testpaths={' '.join(WINDOWS_TESTS)}"]
    return subprocess.call([*pytest, "-k", WITHOUT_POSTGRES, *options], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
