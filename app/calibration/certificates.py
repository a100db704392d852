"""A campaign's certificates, and taking back a whole one that should not have been loaded."""

from collections import defaultdict

from pydantic import Field

from app.calibration.assay_mending import AssayWithdrawn, Withdrawal
from app.change import changing
from app.domain.assay import Certificate
from app.domain.events import Actor
from app.domain.stamps import now
from app.domain.values import Name
from app.errors import ConflictError, NotFoundError
from app.site import Site
from app.store import assays, campaigns, samples


class CertificateWithdrawal(Withdrawal):
    certificate: Name | None = Field(description="As it is listed")
    file_id: Name | None = Field(None, description="Needed where several sheets have that name")


def every(site: Site, campaign_name: str) -> list[Certificate]:
    with site.read() as connection:
        return assays.certificates(connection, campaigns.get(connection, campaign_name).id)


def withdraw(
    site: Site, campaign_name: str, asked: CertificateWithdrawal, actor: Actor
) -> Certificate:
    """As if each of its results were withdrawn by itself. Returns what it held."""
    with changing(site, actor) as change:
        campaign, connection = change.campaign(campaign_name), change.connection
        campaign.require_open()
        meant = _meant(assays.certificates(connection, campaign.id), asked)
        records = assays.on_certificate(connection, campaign.id, meant)
        assays.end(connection, (record.id for record in records), now())
        analytes: dict[str, dict[str, None]] = defaultdict(dict)
        for record in records:
            analytes[record.sample_key][record.analyte] = None
        names = {sample.id: sample.name for sample in samples.by_keys(connection, [*analytes])}
        was = f"on certificate {meant.certificate}"
        change.record_all(
            campaign,
            (
                AssayWithdrawn(key, names[key], asked.reason, ", ".join(own), was)
                for key, own in analytes.items()
            ),
        )
        return change.answer(meant)


def _meant(standing: list[Certificate], asked: CertificateWithdrawal) -> Certificate:
    named = (each for each in standing if each.certificate == asked.certificate)
    found = [each for each in named if asked.file_id in (None, each.file_id)]
    if not found:
        raise NotFoundError(
            f"No result of certificate {asked.certificate!r} stands in this campaign.",
            "no_such_certificate",
        )
    if len(found) > 1:
        raise ConflictError(
            f"{len(found)} sheets go by {asked.certificate!r}. List the certificates, and give the "
            "file id of one.",
            "shared_id",
        )
    return found[0]
