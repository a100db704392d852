"""The steps of a merge, all within the caller's transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, Table, delete, insert, select, update

from app import progress
from app.domain.versions import Values, Version
from app.runs import in_runs
from app.store import copying
from app.store.bulk import among
from app.store.merging import matching, mending, revisions, rows, stamping
from app.store.merging.ledger import Ledger, combine, digest, stamp
from app.store.merging.matching import Sides
from app.store.merging.rows import Key, Row
from app.store.merging.rules import KEYS, RULES
from app.store.tables import (
    aliases,
    assays,
    campaigns,
    conflicts,
    edits,
    events,
    holes,
    measurements,
    metadata,
    samples,
)

_ROWS_AT_ONCE = 2000
# A row's edits come after it, so that each side still has only its own when the two are compared.
_TRAVELLING = sorted(
    (table for table in metadata.sorted_tables if RULES[table.name].rows != "stay"),
    key=lambda table: table is edits,
)
_UNIQUE = [index for table in _TRAVELLING for index in table.indexes if index.unique]


def add_all(ours: Connection, theirs: Connection, setup_only: bool) -> Ledger:
    """Both transactions come from `Database.rebuild`, and `theirs` is on a copy to throw away."""
    sides, ledger = (ours, theirs), Ledger()
    with _unchecked(ours), stamping.paused(theirs):
        for index in _UNIQUE:
            index.drop(theirs)
        progress.tell("Comparing")
        joining = [campaigns, samples, *([] if setup_only else [measurements, assays])]
        matching.share_aliases(sides, joining, ledger)
        if setup_only:
            _leave_only_setup(sides)
        matching.join_campaigns(sides, ledger)
        matching.agree_on_scales(sides)
        matching.agree_on_shipped_models(sides)
        matching.respell_holes(sides)
        matching.join_measurements(sides, ledger)
        revisions.align(sides)
        apart = [mending.sharing(side) for side in sides]
        held = [matching.assay_ids(side) for side in sides]
        total = sum(copying.count_rows(theirs, (table.name for table in _TRAVELLING)).values())
        done = 0
        for table in _TRAVELLING:
            for count in _add_table(sides, table, setup_only, ledger):
                progress.tell("Merging", done := done + count, total)
        copying.analyse(ours, _TRAVELLING)
        progress.tell("Joining what both sides have")
        _mend(ours, apart, held, ledger)
    return ledger


def _mend(
    ours: Connection, apart: list[dict[str, str]], held: list[set[str]], ledger: Ledger
) -> None:
    mending.refuse_mixed_grids(ours)
    mending.trace_holes(ours, ledger.new_holes | ledger.changed[holes.name])
    mending.count_scans_once(ours, ledger)
    mending.join_samples(ours, apart, ledger)
    mending.join_assays(ours, held, ledger)
    mending.leave_one_grade(ours, ledger)
    mending.part_dispatch_names(ours, ledger)
    mending.follow_samples(ours)
    revisions.put_last_in_force(ours)
    mending.show_one_result(ours)
    _list_conflicts(ours, ledger)


@contextmanager
def _unchecked(connection: Connection) -> Iterator[None]:
    """Foreign keys and unique indexes are checked once, when all is in place."""
    # Not the people's tables, so that a page can still ask how far the merge has come.
    linked = [t for t in metadata.sorted_tables if t.foreign_keys or t in (*_TRAVELLING, aliases)]
    copying.shut_out_others(connection, linked)
    with stamping.paused(connection), copying.keys_checked_after(connection, linked):
        for index in _UNIQUE:
            index.drop(connection)
        yield
        for index in _UNIQUE:
            index.create(connection)


def _leave_only_setup(sides: Sides) -> None:
    """Of the samples, those in the register and those that this side has too."""
    ours, theirs = sides
    for table in _TRAVELLING:
        if not RULES[table.name].setup:
            theirs.execute(delete(table))
    s = samples.c
    theirs.execute(delete(samples).where(~s.registered, ~among(s.id, ours.scalars(select(s.id)))))
    theirs.execute(update(samples).values(chosen_measurement=None))
    theirs.execute(delete(edits).where(edits.c.field == "chosen_measurement"))
    elsewhere = [name for name, rule in RULES.items() if not rule.setup]
    for table in (edits, conflicts):
        gone = (table.c.table_name == samples.name) & table.c.row_id.not_in(select(s.id))
        theirs.execute(delete(table).where(gone | table.c.table_name.in_(elsewhere)))


def _add_table(sides: Sides, table: Table, theirs_win: bool, ledger: Ledger) -> Iterator[int]:
    """Yields how many of the other side's rows each step has dealt with."""
    ours, theirs = sides
    query = rows.selecting(rows.light_columns(table)).order_by(*table.primary_key)
    width, is_empty = len(table.primary_key), not ours.scalar(select(1).select_from(table).limit(1))
    for some in in_runs(matching.stream(theirs, query), _ROWS_AT_ONCE):
        given = {row[:width]: row for row in some}
        have = {} if is_empty else rows.read(ours, table, rows.around(table, given))
        if differing := {k: row for k, row in given.items() if have.get(k, row) != row}:
            own = rows.versions(ours, table, {key: have[key] for key in differing})
            _settle(ours, table, own, rows.versions(theirs, table, differing), theirs_win, ledger)
        if missing := given.keys() - have.keys():
            copying.load(ours, table, _whole_rows(theirs, table, missing))
            ledger.added[table.name] += len(missing)
            if table is holes:
                ledger.new_holes |= missing
            elif table is events:
                ledger.merges += sum(given[key].action == "backup_merged" for key in missing)
        yield len(some)


def _settle(
    ours: Connection,
    table: Table,
    own: dict[Key, Version],
    given: dict[Key, Version],
    theirs_win: bool,
    ledger: Ledger,
) -> None:
    changes: dict[Key, tuple[Values, Values]] = {}
    for key, mine in own.items():
        values, disputes = combine(table, mine, given[key])
        for dispute in disputes:
            overruled = theirs_win and dispute.kept.values == mine.part(dispute.kept.values).values
            if overruled:
                dispute = dispute._replace(kept=dispute.other, other=dispute.kept)
                values |= dispute.kept.values
            # A choice by the order of two keys would not last, since a later join may change one.
            if overruled or (not dispute.kept.edits and dispute.kept.values.keys() & KEYS):
                after_ms = max((edit.at_ms for edit in given[key].edits), default=0)
                stamp(ours, table, key, dispute.other.values, dispute.kept.values, after_ms)
            ledger.dispute(table, key, dispute)
        changes[key] = (mine.values, values)
        rule = RULES[table.name]
        differ = {name for name, value in values.items() if mine.values.get(name) != value}
        if rule.rows == "edited" and differ.difference(rule.quiet):
            ledger.changed[table.name].add(key)
    rows.write(ours, table, changes)


def _whole_rows(theirs: Connection, table: Table, wanted: set[Key]) -> Iterator[Sequence[Row]]:
    query = rows.selecting(table.c).where(rows.around(table, wanted)).order_by(*table.primary_key)
    places = [table.c.keys().index(column.name) for column in table.primary_key]
    for some in theirs.execute(query).partitions(copying.rows_at_once(table)):
        if found := [row for row in some if tuple(row[n] for n in places) in wanted]:
            yield found


def _list_conflicts(connection: Connection, ledger: Ledger) -> None:
    """Each only once, however often a merge meets it, and under its row's final key."""
    c = conflicts.c
    listed = {
        (row_id, name, id_[-16:])
        for id_, row_id, name in connection.execute(select(c.id, c.row_id, c.row_name))
    }
    became = (
        dict(connection.execute(select(aliases.c.id, aliases.c.became)).all())
        if ledger.conflicts
        else {}
    )
    new = []
    for found in ledger.conflicts:
        row_id, row_name = rows.named(found.key)
        row = (became.get(row_id, row_id), row_name, found.mark)
        kept, other = (
            {name: became.get(each, each) if name in KEYS else each for name, each in side.items()}
            for side in (found.kept, found.other)
        )
        if kept != other and row not in listed:
            listed.add(row)
            where = {"table_name": found.table.name, "row_id": row[0], "row_name": row_name}
            id_ = digest(row) + found.mark
            new.append({"id": id_, "kind": found.kind, "kept": kept, "other": other, **where})
    if new:
        connection.execute(insert(conflicts), new)
    ledger.added[conflicts.name] += len(new)
