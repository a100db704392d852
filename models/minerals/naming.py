"""The rules that turn what a spectrum shows into a status and the names of minerals."""

from dataclasses import dataclass, replace
from math import isnan

from models.minerals.library import GROUPS, NEEDED_NM, NOT_ROCK

LEAST_FIT = 0.7
LEAST_SIGNAL = 0.0025  # About that of one band 2% deep.
LEAST_SHARE = 0.15
_SURE_PAIR_ERROR = 0.5  # Above this, a second spectrum mostly mends the first one's misfit.
_PLAIN_SIGNAL = 0.008  # What is fainter than this, and fits nothing, is no feature.
_NOT_ROCK_SHARE = 0.35
_COLOURLESS_COPPER_FIT = 0.9


@dataclass(slots=True)
class Part:
    group: str
    name: str
    share: float


@dataclass(slots=True)
class Evidence:
    infrared: list[Part]
    """The best one or two library spectra, the larger share first, however badly they fit."""
    pair_error: float
    """The squared error of the two, as a share of that of the best spectrum alone."""
    infrared_fit: float
    signal: float
    noise: float
    """NaN if the spectrum lacks bands that naming needs."""
    leaf: bool
    copper: Part | None = None
    """The copper mineral whose colour it has."""
    copper_fit: float = 0.0


Minerals = tuple[str, str, float, str | None, str | None, float | None, float] | tuple[None, ...]
"""The first mineral's group, name and share, the same of the second, and their fit."""
Verdict = tuple[str, Minerals, str | None]
"""A status, the minerals and a note."""
_NO_MINERALS = (None,) * 7


def name(seen: Evidence) -> Verdict:
    fit = seen.infrared_fit
    parts = seen.infrared if fit >= LEAST_FIT and seen.signal >= LEAST_SIGNAL else []
    if seen.leaf:
        return "not_rock", _NO_MINERALS, "It looks like a plant."
    for part in parts:
        if part.group == NOT_ROCK and part.share >= _NOT_ROCK_SHARE:
            return "not_rock", _NO_MINERALS, f"It looks like {part.name}."

    if not seen.copper:
        # Without their colour, the broad bands of copper minerals stand in for too much else.
        if parts and parts[0].group == "copper" and fit < _COLOURLESS_COPPER_FIT:
            parts = []
        elif parts and parts[-1].group == "copper":
            parts = parts[:1]
    elif not any(p.group == "copper" and p.share >= LEAST_SHARE for p in parts):
        hosts = [p for p in parts[:1] if p.group in GROUPS]
        fit = min(fit, seen.copper_fit) if hosts else seen.copper_fit
        parts = _beside(seen.copper, hosts)
    elif parts[0].group not in GROUPS:
        parts = parts[1:]

    if parts and parts[0].group in GROUPS:
        sure = seen.copper is not None or seen.pair_error <= _SURE_PAIR_ERROR
        return _named(parts[0], parts[-1], round(fit, 3), sure)
    return _unnamed(seen, parts)


def _beside(copper: Part, hosts: list[Part]) -> list[Part]:
    """Both were seen in their own right, so neither's share may fall below what is reported."""
    share = min(max(copper.share, LEAST_SHARE), 1 - LEAST_SHARE)
    parts = [replace(copper, share=share), *(replace(host, share=1 - share) for host in hosts)]
    return sorted(parts, key=lambda part: -part.share)


def _named(first: Part, second: Part, fit: float, sure_of_both: bool) -> Verdict:
    if second is first or second.share < LEAST_SHARE:
        note = None
    elif second.group not in GROUPS:
        note = f"Something like {second.name} is also in view."
    elif not sure_of_both:
        note = f"There may also be some {second.name}."
    else:
        share = round(first.share, 2)
        other = (second.group, second.name, round(1 - share, 2))
        return "ok", (first.group, first.name, share, *other, fit), None
    return "ok", (first.group, first.name, 1.0, None, None, None, fit), note


def _unnamed(seen: Evidence, parts: list[Part]) -> Verdict:
    status = "unidentified"
    if isnan(seen.noise):
        note = f"Naming needs reflectance from {NEEDED_NM[0]} to {NEEDED_NM[1]} nm, with no gap."
    elif parts:
        note = f"It is most like {parts[0].name}, which is in none of the groups."
    elif seen.signal < _PLAIN_SIGNAL:
        status, note = "featureless", "It has no clear absorption band past 1320 nm."
    elif seen.signal < seen.noise:
        status, note = "featureless", "No absorption band stands out from the noise."
    else:
        note = "Nothing in the library explains its bands."
    return status, _NO_MINERALS, note
