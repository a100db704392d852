"""The schema. docs/architecture.md says what each table is for.

Times are ISO 8601 text. Keys are time-ordered UUIDs, content hashes or names, and never local
counters, so that two databases can merge. A `folded` column holds text for comparing in any
letter case, which the two databases would each do in their own way.
"""

from app.store.tables.common import metadata
from app.store.tables.history import aliases, conflicts, edits, events, job_parts, jobs, replies
from app.store.tables.laboratory import assays, dispatched_samples, dispatches
from app.store.tables.measured import (
    grids,
    measurements,
    minerals,
    recipes,
    results,
    signals,
    site_minerals,
)
from app.store.tables.originals import acquisitions, files, scans, white_references
from app.store.tables.rock import hole_paths, holes, samples
from app.store.tables.site import (
    analytes,
    campaigns,
    instruments,
    models,
    sign_outs,
    site_settings,
    targets,
    users,
)

__all__ = [
    "acquisitions",
    "aliases",
    "analytes",
    "assays",
    "campaigns",
    "conflicts",
    "dispatched_samples",
    "dispatches",
    "edits",
    "events",
    "files",
    "grids",
    "hole_paths",
    "holes",
    "instruments",
    "job_parts",
    "jobs",
    "measurements",
    "metadata",
    "minerals",
    "models",
    "recipes",
    "replies",
    "results",
    "samples",
    "scans",
    "sign_outs",
    "signals",
    "site_minerals",
    "site_settings",
    "targets",
    "users",
    "white_references",
]
