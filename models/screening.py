"""Which of several analytes the spectra can predict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from models.arrays import Floats, Mask
from models.errors import TrainingError
from models.figures import shows_skill
from models.training import train


@dataclass(frozen=True)
class Screened:
    name: str
    predictable: bool
    samples: int = 0
    r2: float | None = None
    rmse: float | None = None
    problem: str = ""  # why it couldn't be tried


def screen(
    rows: Floats,
    targets: Mapping[str, Floats],
    *,
    at_least: Mapping[str, Mask] | None = None,
    progress: Callable[[int, int], None] | None = None,
    **table: Any,
) -> list[Screened]:
    """Validate a model of each target, in which NaN means not assayed. The best comes first.

    `table` is `train`'s `wavelengths_nm`, `ids`, `groups` and `holes`. The more targets are tried,
    the more evidence each needs, so that the chance of any false find stays that of one.
    """
    figures, untried = {}, []
    for done, (name, values) in enumerate(targets.items()):
        if progress:
            progress(done, len(targets))
        try:
            bounds = (at_least or {}).get(name)
            model = train(
                rows, values, target_name=name, at_least=bounds, skip_missing=True, **table
            )
            figures[name] = model.card.figures
        except TrainingError as error:
            untried.append(Screened(name, predictable=False, problem=str(error)))
    if progress:
        progress(len(targets), len(targets))
    return [
        Screened(
            name,
            shows_skill(own, len(figures)),
            int(own["samples"]),
            own.get("r2"),
            own.get("rmse"),
        )
        for name, own in sorted(figures.items(), key=lambda item: -item[1].get("r2", 0))
    ] + untried
