"""The rules that turn what a spectrum shows into a status and the names of minerals."""

from math import isnan
from typing import Any, NamedTuple

from models.minerals.library import GROUPS, NEEDED_NM, NOT_ROCK

LEAST_FIT = 0.7
LEAST_SIGNAL = 0.0025  # About that of one band 2% deep.
LEAST_SHARE = 0.15
_PLAIN_SIGNAL = 0.008  # What is fainter than this, and fits nothing, is no feature.
_NOT_ROCK_SHARE = 0.35
_COLOURLESS_COPPER_FIT = 0.9


class Part(NamedTuple):
    group: str
    name: str
    share: float


class Evidence(NamedTuple):
    infrared: list[Part]
    """The best one or two library spectra, the larger share first, however badly they fit."""
    copper: list[Part]
    """The copper mineral whose colour it has, if any."""
    infrared_fit: float
    copper_fit: float
    signal: float
    noise: float
    """NaN if the spectrum lacks bands that naming needs."""
    leaf: bool


def name(seen: Evidence) -> dict[str, Any]:
    """The fields of an `Identification` that give its status, minerals, fit and note."""
    fit = seen.infrared_fit
    parts = seen.infrared if fit >= LEAST_FIT and seen.signal >= LEAST_SIGNAL else []
    foreign = [p.name for p in parts if p.group == NOT_ROCK and p.share >= _NOT_ROCK_SHARE]
    if seen.leaf or foreign:
        like = "a plant" if seen.leaf else foreign[0]
        return {"status": "not_rock", "note": f"It looks like {like}."}

    if not seen.copper:
        # Without their colour, the broad bands of copper minerals stand in for too much else.
        if parts and parts[0].group == "copper" and fit < _COLOURLESS_COPPER_FIT:
            parts = []
        parts = parts[:1] + [p for p in parts[1:] if p.group != "copper"]
    elif not any(p.group == "copper" and p.share >= LEAST_SHARE for p in parts):
        hosts = [p for p in parts[:1] if p.group in GROUPS]
        fit = min(fit, seen.copper_fit) if hosts else seen.copper_fit
        parts = _beside(seen.copper[0], hosts)
    elif parts[0].group not in GROUPS:
        parts = parts[1:]

    if parts and parts[0].group in GROUPS:
        return {"status": "ok", "fit": round(fit, 3), **_minerals(parts)}
    return _unnamed(seen, parts)


def _beside(copper: Part, hosts: list[Part]) -> list[Part]:
    """Both were seen in their own right, so neither's share may fall below what is reported."""
    share = min(max(copper.share, LEAST_SHARE), 1 - LEAST_SHARE)
    parts = [copper._replace(share=share), *(host._replace(share=1 - share) for host in hosts)]
    return sorted(parts, key=lambda part: -part.share)


def _minerals(parts: list[Part]) -> dict[str, Any]:
    first, second = parts[0], parts[-1]
    found = {"group_1": first.group, "mineral_1": first.name, "share_1": 1.0}
    if second is first or second.share < LEAST_SHARE:
        return found
    if second.group not in GROUPS:
        return found | {"note": f"Something like {second.name} is also in view."}
    return found | {
        "share_1": round(first.share, 2),
        "group_2": second.group,
        "mineral_2": second.name,
        "share_2": round(1 - round(first.share, 2), 2),
    }


def _unnamed(seen: Evidence, parts: list[Part]) -> dict[str, Any]:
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
    return {"status": status, "note": note}
