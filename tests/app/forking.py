"""The command in a process of its own, forked from one that has imported it all beforehand.

Importing takes a second, which is most of a short command's time.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

PRELOADED = ["alembic.command", "app.cli.main", "app.serving", "dbos", "models.training", "psycopg"]


def run_forked(command, env, timeout_s):
    """As `subprocess.run` with its output captured as text."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    with TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        child = context.Process(target=_as_the_command, args=(command, env, outputs), daemon=True)
        child.start()
        child.join(timeout_s)
        assert child.exitcode is not None, f"{command} has not ended"
        printed = (file.read_text("utf-8") for file in outputs)
        return CompletedProcess(command, child.exitcode, *printed)


def _as_the_command(command, env, outputs):
    from app.cli.main import main

    for number, file in enumerate(outputs, start=1):
        with file.open("wb") as opened:
            os.dup2(opened.fileno(), number)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    main()
