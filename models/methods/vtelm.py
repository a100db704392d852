"""The default regression method: an ensemble of PCA + VTELM networks that tunes itself."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Indices
from models.dataset import Dataset
from models.methods.member import Member, Shape, fit_member
from models.methods.views import View, views
from models.network import Layer, Network, Projection
from models.pca import principal_axes

COMPONENTS = (12, 40)
SHAPES = (Shape(width=1.5, direct=10.0), Shape(width=1.0, direct=0.0))  # nearly linear; curved
MEMBERS = 6
MEMBERS_OF_A_LARGE_TABLE = 4  # each is steadier there, and has more units to compute
# Shares fall gently with error: trusting the few best scores fits the noise in those scores.
SHARPNESS = 4
MAX_TUNING_ROWS = 800
REACH = 2.0  # of a score, beside the farthest training row's
OVERSHOOT = 0.5  # of the target's range: how far beyond it a member may go


@dataclass(frozen=True, eq=False)
class _Source:
    """One view's principal components, half whitened."""

    view: View
    mean: Floats
    axes: Floats
    scores: Floats  # versions × rows × components


def fit_vtelm(data: Dataset, rng: np.random.Generator) -> Network:
    data = data[rng.permutation(len(data.rows))]
    # Grades are skewed and err in proportion, so their square root is often easier to fit.
    rooted = data.target.min() >= 0
    powers = np.array([1.0, 2.0] if rooted else [1.0])
    offset = 0.0 if rooted else float(data.target.mean())
    unit = float(np.abs(data.target - offset).max()) or 1.0
    target = (data.target - offset) / unit

    def fit(source: _Source, count: int, shape: Shape, rows: int) -> Member:
        own, *copies = source.scores[:, :rows, :count]
        part = Dataset(own, target[:rows], data.groups[:rows], copies=tuple(copies))
        return fit_member(part, shape, powers, rng)

    tried = {
        (source, count, shape): fit(source, count, shape, MAX_TUNING_ROWS)
        for source in [_source(view, data) for view in views(data)]
        for count in sorted({min(count, len(source.axes)) for count in COMPONENTS})
        for shape in SHAPES
    }
    large = len(target) > MAX_TUNING_ROWS
    ranked = sorted(tried, key=lambda candidate: tried[candidate].errors.min())
    chosen = ranked[: MEMBERS_OF_A_LARGE_TABLE if large else MEMBERS]
    members = [fit(*candidate, len(target)) if large else tried[candidate] for candidate in chosen]
    errors = np.concatenate([member.errors for member in members]) + 1e-20
    shares = (errors.min() / errors) ** SHARPNESS
    projections, inputs = _projections([candidate[:2] for candidate in chosen])
    margin = OVERSHOOT * np.ptp(target)
    return Network(
        projections=projections,
        inputs=inputs,
        layers=tuple(
            Layer(
                layers[0].activation,
                _stacked([layer.weights for layer in layers]),
                _stacked([layer.bias for layer in layers]),
            )
            for layers in zip(*(member.layers for member in members), strict=True)
        ),
        direct=_stacked([member.direct for member in members]),
        powers=np.tile(powers, len(members))[:, None].astype(np.float32),
        shares=(unit * shares / shares.sum()).astype(np.float32),
        offset=offset,
        bounds=(float(target.min() - margin), float(target.max() + margin)),
    )


def _source(view: View, data: Dataset) -> _Source:
    x = np.array([view(rows) for rows in data.versions])
    mean, axes, deviations = principal_axes(x.reshape(-1, x.shape[2]), max(COMPONENTS))
    axes = axes / np.sqrt(deviations * deviations[0])[:, None]
    return _Source(view, mean, axes, (x - mean) @ axes.T)


def _projections(wanted: list[tuple[_Source, int]]) -> tuple[tuple[Projection, ...], Indices]:
    """Each score that some member reads, computed once, and where each member finds its own."""
    counts: dict[_Source, int] = {}
    for source, count in wanted:
        counts[source] = max(count, counts.get(source, 0))
    # Views that share a logarithm or an SNV share one matrix, so that it is taken once.
    alike: dict[tuple[float | None, bool], list[_Source]] = {}
    for source in counts:
        alike.setdefault((source.view.log_floor, source.view.snv), []).append(source)
    order = [source for sources in alike.values() for source in sources]
    starts = dict(zip(order, np.cumsum([0, *(counts[source] for source in order)]), strict=False))
    projections = []
    for steps, sources in alike.items():
        parts = [each.view.projection(each.mean, each.axes[: counts[each]]) for each in sources]
        farthest = [np.abs(each.scores[..., : counts[each]]).max(axis=(0, 1)) for each in sources]
        reach = (REACH * np.concatenate(farthest)[:, None]).astype(np.float32)
        weights, offset = (
            np.vstack([p.weights for p in parts]),
            np.vstack([p.offset for p in parts]),
        )
        projections.append(Projection(*steps, weights, offset, reach))
    columns = np.arange(max(counts.values()))
    inputs = [starts[source] + np.minimum(columns, count - 1) for source, count in wanted]
    return tuple(projections), np.array(inputs)


def _stacked(matrices: list[Floats]) -> Floats:
    """A member with fewer inputs gets zero weights on the rest."""
    width = max(matrix.shape[1] for matrix in matrices)
    return np.array([np.pad(m, [(0, 0), (0, width - m.shape[1])]) for m in matrices], np.float32)
