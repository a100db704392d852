"""A campaign's spectra share one scale, or its lab lists and models would compare unlike things."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import mode
from typing import Literal

import numpy as np

from app.change import Change, changing
from app.domain.campaign import Campaign, Scale
from app.domain.events import Actor, Event
from app.domain.filters import Filters
from app.domain.measurement import Float32s
from app.domain.values import Value
from app.errors import ConflictError
from app.site import Site
from app.store import campaigns, filtering, minerals, recipes, signals
from app.store.database import Connection

_HIGHEST: dict[Scale, float] = {"reflectance": 3, "absorbance": 6}
"""A median above this is no bad scan on that scale, but a spectrum on another."""
_ENOUGH_TO_JUDGE = 25
_WORDS = {"counts": "counts, or other values too large for a fraction"}
_REMEDIES = {
    ("reflectance", "absorbance"): "If the stored ones are absorbance too, say so in Settings, or "
    "with `orelight campaign NAME --scale absorbance`.",
    ("absorbance", "reflectance"): "If this is absorbance too, import it with that scale.",
    ("counts", "reflectance"): "To store percent as it is written, import it as counts.",
}


class ScaleDeclaration(Value):
    scale: Literal["reflectance", "absorbance"]


@dataclass(frozen=True)
class ScaleDeclared(Event):
    scale: Scale


def of_unlabelled(values: Float32s, usual: Scale | None) -> Scale:
    """For numbers that come with no word on their scale, where `usual` is the campaign's."""
    presumed: Scale = "absorbance" if usual == "absorbance" else "reflectance"
    too_high = np.count_nonzero(values > _HIGHEST[presumed])
    return "counts" if 2 * too_high > np.count_nonzero(np.isfinite(values)) else presumed


def in_force(connection: Connection, campaign: Campaign, offered: Iterable[Scale]) -> Scale | None:
    """The scale that these must be on; None while the campaign has no spectra to match."""
    if all(scale == campaign.scale for scale in offered):
        return campaign.scale
    shown = _scale_shown(connection, campaign, None)
    return shown and (campaign.scale or shown)  # Release 0.1.0 recorded no scale.


def hold(change: Change, campaign: Campaign, offered: Sequence[Scale]) -> Campaign:
    """Refuse spectra on another scale. A campaign that has none takes that of the first."""
    if not offered:
        return campaign
    scale = in_force(change.connection, campaign, offered) or offered[0]
    if other := next((each for each in offered if each != scale), None):
        raise refusal(campaign, scale, other)
    if scale != campaign.scale:
        campaigns.change(change.connection, campaign.id, scale=scale)
        return replace(campaign, scale=scale)
    return campaign


def hold_stored(
    change: Change, campaign: Campaign, ids: Sequence[str], usual: Scale | None
) -> None:
    """As `hold`, for measurements that are moved in or brought back."""
    offered: list[Scale] = [
        "reflectance" if block.recipe else of_unlabelled(block.rows, usual)
        for block in signals.blocks(change.connection, ids)
        if block.kind == "spectrum"
    ]
    hold(change, campaign, offered)


def declare(site: Site, name: str, asked: ScaleDeclaration, actor: Actor) -> Campaign:
    """Say what the stored numbers are, since absorbance can pass for reflectance. None changes."""
    with changing(site, actor) as change:
        campaign, connection = change.campaign(name), change.connection
        if asked.scale == campaign.scale:
            return change.answer(campaign)
        if asked.scale == "absorbance" and recipes.counts(connection, campaign.id):
            raise ConflictError(
                f"{name!r} has scans from an instrument, which are reflectance. Move the "
                "absorbance to a campaign of its own.",
                "other_scale",
            )
        if _scale_shown(connection, campaign, asked.scale) == "counts":
            raise refusal(campaign, "counts", asked.scale)
        campaigns.change(connection, campaign.id, scale=asked.scale)
        minerals.forget_all(connection, campaign.id)  # They are named from reflectance alone.
        change.record(campaign, ScaleDeclared(name, asked.scale))
        return change.answer(campaigns.get(connection, name))


def refusal(campaign: Campaign, scale: Scale, other: Scale) -> ConflictError:
    remedy = _REMEDIES.get((scale, other), "")
    return ConflictError(
        f"The spectra in {campaign.name!r} are {_WORDS.get(scale, scale)}, and this is "
        f"{_WORDS.get(other, other)}. A campaign's spectra share one scale, so convert it or "
        f"choose another campaign. {remedy}".strip(),
        "other_scale",
    )


def _scale_shown(connection: Connection, campaign: Campaign, usual: Scale | None) -> Scale | None:
    """By the first spectra; None if there are none."""
    spectra = Filters(kind="spectrum")
    ids = filtering.ids_between(connection, campaign, spectra, "", "g", _ENOUGH_TO_JUDGE)
    stored = signals.get(connection, ids).values()
    shown = ["reflectance" if each.recipe else of_unlabelled(each.values, usual) for each in stored]
    return mode(shown) if shown else None
