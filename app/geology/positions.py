"""Latitude and longitude for scans that have none, from their hole's collar."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from app.domain.campaign import Campaign
from app.domain.measurement import Measurement
from app.geology.grids import grid_of
from app.runs import in_runs
from app.store import holes
from app.store.database import Connection


def placed(
    connection: Connection, campaign: Campaign, measurements: Iterable[Measurement]
) -> Iterator[Measurement]:
    """At the interval's middle or, with no depths, at the collar. A local grid gives none."""
    has_grid = holes.crs_of(connection, campaign.id)
    collars = holes.collared(connection, campaign.id) if has_grid else {}
    for run in in_runs(measurements, 2000):
        lacking = defaultdict(list)
        for index, each in enumerate(run):
            if each.hole in collars and None in (each.latitude, each.longitude):
                lacking[collars[each.hole]].append(index)
        for hole, indices in lacking.items():
            if hole.crs and grid_of(hole.crs).exactly:
                x, y, _ = hole.at([_middle_m(run[index]) for index in indices]).T
                degrees = np.column_stack(grid_of(hole.crs).to_degrees(x, y)).round(8).tolist()
                for index, (longitude, latitude) in zip(indices, degrees, strict=True):
                    run[index] = replace(run[index], longitude=longitude, latitude=latitude)
        yield from run


def _middle_m(measurement: Measurement) -> float:
    known = [each for each in (measurement.from_m, measurement.to_m) if each is not None] or [0]
    return sum(known) / len(known)
