"""What an import did, or would do."""

from dataclasses import dataclass, field

from app.domain.result import Status
from drivers.errors import ChoiceNeededError

MOST_LISTED = 10_000


@dataclass(frozen=True)
class Failure:
    file: str
    error: str
    option: str | None = None
    """Where the file can be read in several ways: import it again with one of `choices` here."""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remark:
    file: str
    message: str


@dataclass(frozen=True)
class Made:
    """One measurement."""

    sample_id: str
    repeats: int
    file: str
    """The first, if there are several."""
    hole: str | None
    from_m: float | None
    to_m: float | None
    status: Status
    reason: str | None
    message: str | None
    """Why the scans can't be graded by any model."""
    replaces: bool
    """It takes the place of a stored measurement, which had other or fewer of these repeats."""


@dataclass
class ImportReport:
    """`imported` and `duplicates` count scans or rows. With `dry_run`, nothing was stored."""

    imported: int = 0
    duplicates: int = 0
    failed: list[Failure] = field(default_factory=list)
    samples: int = 0
    measurements: int = 0
    unfit: int = 0
    """Of the measurements, those that no model will grade, such as two rocks under one name."""
    filled_in: int = 0
    """Samples that were already known, and got details from a table."""
    made: list[Made] = field(default_factory=list)
    """The first 10,000 measurements, and all that are unfit."""
    passed_over: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    import_id: str | None = None
    dry_run: bool = False

    def fail(self, file: str, cause: object) -> None:
        asked = (cause.option, cause.choices) if isinstance(cause, ChoiceNeededError) else ()
        self.failed.append(Failure(file, str(cause), *asked))

    def add(self, made: Made) -> None:
        self.measurements += 1
        self.unfit += made.message is not None
        if made.message or self.measurements <= MOST_LISTED:
            self.made.append(made)
