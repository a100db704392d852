"""How an interval reads in a log or a plan."""

from app.domain.assay import Assay
from app.domain.campaign import Campaign
from app.domain.interval import Interval

DECISION_WORDS = {"ore": "Ore", "waste": "Waste", "send_to_lab": "Send to lab"}
DECISION_COLOURS = {"ore": "#0d6135", "waste": "#37424c", "send_to_lab": "#b87800"}


def address(interval: Interval) -> str:
    if interval.measurement:
        return f"/measurements/{interval.measurement}"
    return f"/samples/{interval.sample_key}"


def grade_words(interval: Interval) -> str:
    if interval.lab_copper_pct is not None:
        return (
            f"{Assay(interval.lab_copper_pct, interval.lab_qualifier or '').written()} Cu by assay"
        )
    if interval.predicted_pct is not None:
        return f"{interval.predicted_pct:z.3g}% Cu predicted" + " (held)" * bool(interval.hold)
    return f"no grade ({interval.status.replace('_', ' ')})" if interval.status else "not scanned"


def place_words(interval: Interval) -> str:
    if interval.from_m is None or interval.to_m is None:
        return interval.hole or ""
    return f"{interval.hole or ''} {round(interval.from_m, 2):g}–{round(interval.to_m, 2):g} m"


def described(interval: Interval) -> str:
    decision = DECISION_WORDS.get(interval.decision or "", "").lower()
    said = (interval.sample_id, place_words(interval), grade_words(interval), decision)
    return ", ".join(filter(None, said))


def caption(campaign: Campaign, simulated: bool) -> str:
    cutoff_pct = campaign.settings.cutoff_pct
    cutoff = "no cut-off" if cutoff_pct is None else f"cut-off {cutoff_pct:g}% Cu"
    return "SIMULATED DATA · " * simulated + f"Campaign {campaign.name} · {cutoff}"
