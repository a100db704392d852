"""A model's validation, as it bears on one campaign."""

from dataclasses import dataclass

from app.calibration import registry
from app.calibration.scoring import per_pct
from app.domain.campaign import Campaign
from app.domain.target import COPPER
from app.site import Site
from app.store import calibration_rows, samples
from app.store.models import StoredModel
from models.figures import calls_at
from models.model import Model
from models.report import summary

NAMES_SHOWN = 50


@dataclass(frozen=True)
class CallsAtCutoff:
    """How the held-out rows would have been sorted."""

    cutoff: float
    """In the model's own unit."""
    rows: int
    decided: int
    """Without the laboratory: graded, and with the whole interval on one side."""
    decided_share: float
    wrong: int
    ore_called_waste: int
    waste_called_ore: int


@dataclass(frozen=True)
class Validated:
    stored: StoredModel
    model: Model
    calls: CallsAtCutoff | None
    measurements: dict[str, str]
    """For the samples that the report names and the campaign has, the id of the first scan."""

    def summary(self) -> str:
        return summary(self.model, self.calls.cutoff if self.calls else None)


def validated(
    site: Site, model_id: str, campaign: Campaign | None, cutoff: float | None = None
) -> Validated:
    """`cutoff` is in the model's own unit. For copper it is by default the campaign's."""
    stored, model, calls = registry.get(site, model_id), site.model(model_id), None
    own_pct = campaign.settings.cutoff_pct if campaign and stored.target == COPPER else None
    if cutoff is None and own_pct is not None:
        cutoff = own_pct * per_pct(model)
    if cutoff is not None and not model.card.labels:
        found = calls_at(model.validation, cutoff)
        calls = CallsAtCutoff(
            cutoff, decided_share=found.decided_share, wrong=found.wrong, **vars(found)
        )
    return Validated(
        stored, model, calls, _scans(site, campaign, stored, model) if campaign else {}
    )


def _scans(site: Site, campaign: Campaign, stored: StoredModel, model: Model) -> dict[str, str]:
    lists = [model.validation.suspects, *(each.ids for each in model.card.left_out)]
    names = [name for own in lists for name in own[:NAMES_SHOWN]]
    with site.read() as connection:
        named = samples.named(connection, campaign.id, names)
        keys = [each.id for own in named.values() for each in own]
        scans = calibration_rows.of_samples(connection, keys, stored.kind or "spectrum")
    return {scan.sample_id: scan.id for scan in reversed(scans)}
