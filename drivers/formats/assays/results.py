"""What an assay sheet gives."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

Qualifier = Literal["", "<", ">"]


class Result(NamedTuple):
    """One cell of a sheet."""

    line: int
    analyte: str
    """Such as `Cu` for total copper, `Cu_soluble`, `Mo` or `Fe2O3`."""
    value_pct: float | None
    """With a qualifier, the limit itself. None whenever there is a problem."""
    qualifier: Qualifier
    unit: str
    """As the sheet states it: `pct`, `ppm`, `ppb`, `g/kg` or `oz/t`."""
    problem: str | None
    method: str
    certificate: str
    handheld: bool
    repeat: bool
    """The laboratory's second reading, which checks the first and is no grade."""
    column: str


@dataclass(frozen=True)
class AssayedSample:
    line: int
    """Its first."""
    lab_id: str | None
    """None where it is known only by its hole and depths."""
    hole: str | None
    from_m: float | None
    to_m: float | None
    best: Mapping[str, Result]
    """The laboratory's grade for each analyte that has one. Never a repeat or a handheld value."""
    results: tuple[Result, ...]
    """Everything that the sheet says of it, with `best` among them."""
    problem: str | None = None
    """Why none of its results can be used."""
    lab_control: bool = False
    """One of the laboratory's own standards and blanks, which no sample should match."""

    def why_no(self, analyte: str) -> str:
        """The reason that `best` lacks an analyte."""
        own = [result for result in self.results if result.analyte == analyte]
        otherwise = "Only a handheld XRF value is given." if own else "No result is given."
        return self.problem or next((each.problem for each in own if each.problem), otherwise)


@dataclass(frozen=True)
class AssaySheet:
    samples: tuple[AssayedSample, ...]
    certificate: str
    """The laboratory's number for the job; empty if the sheet states none, or several."""
    id_column: str | None
    """None in a sheet that has only holes and depths."""
    columns: Mapping[str, tuple[str, ...]]
    """For each analyte, the columns that it was read from."""
    headings: tuple[str, ...]
    """Every column, by the name that an option takes."""
    passed_over: tuple[str, ...]
    notes: tuple[str, ...]

    def unit_of(self, analyte: str) -> str:
        """The unit in which most of its values are stated."""
        results = (each for sample in self.samples for each in sample.results)
        units = Counter(each.unit for each in results if each.analyte == analyte and each.unit)
        return max(units, key=units.__getitem__, default="")
