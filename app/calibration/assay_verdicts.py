"""What a laboratory's sheet says of the active models, whether it is stored or only previewed."""

from collections.abc import Sequence
from dataclasses import replace

from app.calibration.assay_report import AssayReport
from app.calibration.quality import NEWEST_CERTIFICATES, modelled
from app.checks import accuracy, holding
from app.checks.unseen import unseen
from app.domain.assay import AssayRecord
from app.domain.campaign import Campaign
from app.domain.target import COPPER
from app.site import Site
from app.store.database import Connection

_HELD = (
    "The copper model has drifted, so samples without an assay go to the laboratory until there "
    "is a new model. If an assay is wrong, correct it. Otherwise calibrate again."
)
_WILL_HOLD = (
    "With these assays the copper model has drifted, so samples without an assay will go to the "
    "laboratory. Check the sheet's ids and units. If they are right, import it and calibrate again."
)


def with_verdicts(
    report: AssayReport,
    site: Site,
    connection: Connection,
    campaign: Campaign,
    file_id: str,
    coming: Sequence[AssayRecord] = (),
) -> AssayReport:
    """`coming` are the assays that a preview would store."""
    verdicts, drifted = [], False
    for analyte in modelled(connection, campaign):
        assayed = unseen(site, connection, campaign, analyte.symbol, coming)
        own = accuracy.by_certificate([each for each in assayed if each.file_id == file_id])
        verdicts += [accuracy.verdict_on(each, analyte) for each in own[-NEWEST_CERTIFICATES:]]
        if analyte.symbol == COPPER:
            drifted = bool(holding.drift_of(connection, campaign, analyte, assayed))
    warnings = [warning for verdict in verdicts for warning in verdict.warnings]
    if drifted:
        warnings.append(_WILL_HOLD if coming else _HELD)
    return replace(report, verdicts=verdicts, warnings=warnings)
