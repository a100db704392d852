"""Mineral naming beside cramm, a Python version of the USGS's MICA.

    ORELIGHT_REFERENCE_DATA=FOLDER python -m benchmarks.minerals [--rows design|held-out|all]

cramm is left out unless it can be imported. Timings are CPU time on one thread.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.mineral_sets import Spectra, as_hr1024, hylogger, usgs, without
from models.minerals.identify import Identification, identify
from models.minerals.library import GROUPS

Namer = Callable[[Spectra], list[Identification]]

# cramm's mixtures count as the mineral that they name first, so it never has a second.
CRAMM_GROUPS = {
    "kaolin": "kaolinite",
    "white_mica": "muscovite illite",
    "smectite": "montmorillonite nontronite hectorite",
    "chlorite": "chlorite clinochlore thuringite",
    "amphibole": "tremolite",
    "serpentine": "serpentine",
    "epidote": "epidote",
    "carbonate": "calcite dolomite carbonate",
    "sulphate": "alunite jarosite gypsum",
    "other_aloh": "pyrophyllite topaz",
    "other_mgoh": "talc",
}


def orelight(spectra: Spectra) -> list[Identification]:
    """Each USGS specimen is named by a library without it."""
    answers = {}
    specimens = np.array([label.get("specimen", "") for label in spectra.labels])
    for specimen in set(specimens):
        rows = np.flatnonzero(specimens == specimen)
        found = identify(spectra.wavelengths_nm, spectra.rows[rows], without(specimen))
        answers.update(zip(rows, found, strict=True))
    return [answers[row] for row in range(len(specimens))]


def cramm(spectra: Spectra) -> list[Identification]:
    """With its own references, which include some of the USGS spectra that it is asked about."""
    engine, rows, arguments = _cramm(spectra)
    found = engine.classify(rows[:, None], *arguments, n_workers=1)
    answers = []
    for number, fit, centre in zip(found.num, found.fit, found.mus_center, strict=True):
        name = found.index[number] if fit > 0 else ""
        groups = [g for g, names in CRAMM_GROUPS.items() if name.startswith(tuple(names.split()))]
        answer = Identification("unidentified", w2200_nm=1000 * centre or None)
        answers.append(replace(answer, status="ok", group_1=groups[0]) if groups else answer)
    return answers


def _cramm(spectra: Spectra) -> tuple:
    from cramm.classifier import MicaClassifier

    microns = spectra.wavelengths_nm / 1000
    channels = np.flatnonzero(np.isnan(spectra.rows).mean(axis=0) < 0.5)
    widths = np.maximum(np.gradient(microns), 0.004)
    return MicaClassifier.from_paths(), spectra.rows, (microns[channels], microns, widths, channels)


def _share(hits: list[bool]) -> str:
    return f"{np.mean(hits):.1%} of {len(hits)}" if hits else "no rows"


def usgs_figures(spectra: Spectra, answers: list[Identification]) -> dict[str, str]:
    pairs = list(zip(spectra.labels, answers, strict=True))

    def right(*kinds: str) -> str:
        return _share([a.group_1 == t["group"] for t, a in pairs if t["kind"] in kinds])

    def named(kind: str) -> str:
        return _share([a.status == "ok" for t, a in pairs if t["kind"] == kind])

    return {
        "USGS: right group, pure and with another specimen": right("fair"),
        "USGS: right group, impure and lone specimens too": right("fair", "hard"),
        "USGS: wrong group given, all of these": _share(
            [a.group_1 not in (None, t["group"]) for t, a in pairs if t["kind"] in ("fair", "hard")]
        ),
        "USGS: a pure specimen given a second mineral": _share(
            [a.group_2 is not None for t, a in pairs if t["kind"] == "fair"]
        ),
        "USGS: wood, plants or plastic named": named("not_rock"),
        "USGS: quartz, sulphides or black oxides named": named("featureless"),
    }


def hylogger_figures(spectra: Spectra, answers: list[Identification]) -> dict[str, str]:
    pairs = list(zip(spectra.labels, answers, strict=True))
    minerals = [(t, a) for t, a in pairs if t["tsa_group_1"] in GROUPS]
    oxides = [(t, a) for t, a in pairs if t["tsa_visible_mineral"] in ("goethite", "hematite")]
    plain = [(t, a) for t, a in pairs if t["tsa_visible_mineral"] in ("", "aspectral")]
    placed = [
        (float(t["tsg_w2200_nm"]), a.w2200_nm)
        for t, a in pairs
        if t.get("tsg_w2200_nm")
        and (t["tsa_group_1"] in ("white_mica", "kaolin") or t["tsa_mineral_1"] == "pyrophyllite")
    ]
    offsets_nm = [abs(ours - theirs) for theirs, ours in placed if ours]
    return {
        "TSA: first group is its first": _share(
            [a.group_1 == t["tsa_group_1"] for t, a in minerals]
        ),
        "TSA: first group is one of its two": _share(
            [a.group_1 in (t["tsa_group_1"], t["tsa_group_2"]) for t, a in minerals]
        ),
        "TSA: both groups, where it has two": _share(
            [
                {a.group_1, a.group_2} == {t["tsa_group_1"], t["tsa_group_2"]}
                for t, a in minerals
                if t["tsa_group_2"] in GROUPS and t["tsa_group_2"] != t["tsa_group_1"]
            ]
        ),
        "TSA: our second group is one of its two": _share(
            [a.group_2 in (t["tsa_group_1"], t["tsa_group_2"]) for t, a in minerals if a.group_2]
        ),
        "TSA: same iron oxide": _share(
            [a.iron_oxide == t["tsa_visible_mineral"] for t, a in oxides]
        ),
        "TSA: no oxide where it has none": _share([not a.iron_oxide for _, a in plain]),
        "TSA: the same, drill chips alone": _share(
            [not a.iron_oxide for t, a in plain if "hole" in t]
        ),
        "TSA: featureless rock or wood named": _share(
            [a.status == "ok" for t, a in pairs if t["tsa_group_1"] in ("invalid", "notarok")]
        ),
        "TSG: median offset near 2200 nm": f"{np.median(offsets_nm or np.nan):.2f} nm",
        "TSG: a position given": _share([bool(ours) for _, ours in placed]),
    }


def _per_second(work: Callable[[], object], count: int) -> float:
    work()
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return count / min(times)


def speeds(spectra: Spectra, with_cramm: bool) -> dict[str, list[float]]:
    grid, few = spectra.wavelengths_nm, spectra.rows[:100]
    many = np.resize(spectra.rows, (6000, len(grid)))
    table = np.resize(spectra.rows, (256, len(grid)))
    found = {
        "one a call": [_per_second(lambda: [identify(grid, row) for row in few], len(few))],
        "256 a call": [_per_second(lambda: identify(grid, table), len(table))],
        "6000 a call": [_per_second(lambda: identify(grid, many), len(many))],
    }
    if with_cramm:
        engine, _, arguments = _cramm(spectra)
        picked = few[:, None, arguments[-1]]
        found["one a call"].append(
            _per_second(lambda: [engine.classify_spectrum(r, *arguments) for r in picked], len(few))
        )
        for rows in (table, many):
            found[f"{len(rows)} a call"].append(
                _per_second(
                    lambda rows=rows: engine.classify(rows[:, None], *arguments, n_workers=1),
                    len(rows),
                )
            )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", choices=("design", "held-out", "all"), default="all")
    chosen = parser.parse_args().rows
    folder = Path(os.environ["ORELIGHT_REFERENCE_DATA"])
    namers: list[Namer] = [orelight, cramm] if find_spec("cramm") else [orelight]
    sets = [(usgs(folder, chosen), usgs_figures), (hylogger(folder, chosen), hylogger_figures)]
    for title, seen in (("As measured", lambda s: s), ("As a simulated HR-1024", as_hr1024)):
        print(f"\n{title:56}" + "".join(f"{namer.__name__:>18}" for namer in namers))
        for spectra, figures in sets:
            spectra = seen(spectra)
            columns = [figures(spectra, namer(spectra)) for namer in namers]
            for row in columns[0]:
                print(f"{row:56}" + "".join(f"{column[row]:>18}" for column in columns))
        for call, rates in speeds(seen(sets[1][0]), cramm in namers).items():
            cells = "".join(f"{rate:18,.0f}" for rate in rates)
            times = "".join(f"{rates[0] / rate:8.1f} ×" for rate in rates[1:])
            print(f"{'Spectra a second, ' + call:56}{cells}{times}")


if __name__ == "__main__":
    main()
