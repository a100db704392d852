"""The real `orelight` command, expected to succeed or to refuse."""

import json

from tests.app.service import orelight


def run(env, *arguments, **options):
    done = orelight(env, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_json(env, *arguments):
    return json.loads(run(env, *arguments))


def refusal(env, *arguments, **options):
    done = orelight(env | {"COLUMNS": "400"}, *arguments, **options)
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr, done.stderr
    return done.stderr
