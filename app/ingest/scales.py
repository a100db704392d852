"""A campaign's spectra share one scale, or its lab lists and models would compare unlike things."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mode

import numpy as np

from app.change import Change
from app.domain.campaign import Campaign, Scale
from app.domain.filters import Filters
from app.domain.measurement import Float32s
from app.errors import ConflictError
from app.store import campaigns, filtering, signals
from app.store.database import Connection

_HIGHEST: dict[Scale, float] = {"reflectance": 3, "absorbance": 6}
"""A median above this is no bad scan on that scale, but a spectrum on another."""
_ENOUGH_TO_JUDGE = 25
_WORDS = {"counts": "counts, or other values too large for a fraction"}


def of_unlabelled(values: Float32s, usual: Scale | None) -> Scale:
    """For numbers that come with no word on their scale, where `usual` is the campaign's."""
    presumed: Scale = "absorbance" if usual == "absorbance" else "reflectance"
    too_high = np.count_nonzero(values > _HIGHEST[presumed])
    return "counts" if 2 * too_high > np.count_nonzero(np.isfinite(values)) else presumed


def in_force(connection: Connection, campaign: Campaign, offered: Iterable[Scale]) -> Scale | None:
    """The scale that these must be on; None while the campaign has no spectra to match."""
    if all(scale == campaign.scale for scale in offered):
        return campaign.scale
    spectra = Filters(kind="spectrum")
    ids = filtering.ids_between(connection, campaign, spectra, "", "g", _ENOUGH_TO_JUDGE)
    if not ids:
        return None
    stored = signals.get(connection, ids).values()
    # Release 0.1.0 recorded no scale.
    return campaign.scale or mode(
        "reflectance" if each.recipe else of_unlabelled(each.values, None) for each in stored
    )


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


def refusal(campaign: Campaign, scale: Scale, other: Scale) -> ConflictError:
    return ConflictError(
        f"The spectra in {campaign.name!r} are {_WORDS.get(scale, scale)}, and this is "
        f"{_WORDS.get(other, other)}. A campaign's spectra share one scale, so convert it or "
        "choose another campaign.",
        "other_scale",
    )
