"""Rows reach Postgres in three ways, by their number and their conflicts, and SQLite in one."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, MetaData, Table, Text, select

from app.store.bulk import among, insert_tuples, keyed, listed
from app.store.database import Database
from tests.app.service import settings_of

KINDS = {"text": Text, "number": Double, "flag": Boolean, "content": LargeBinary, "count": Integer}
TRIED = Table(
    "tried", MetaData(), Column("id", Text, primary_key=True), *map(Column, KINDS, KINDS.values())
)
numbers = st.floats(allow_nan=False, allow_infinity=False)
values = (
    st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    numbers | numbers.map(np.float64),
    st.booleans(),
    st.binary(),
    st.integers(-(2**31), 2**31 - 1),
)
rows = st.lists(st.tuples(st.sampled_from("abcdefgh"), *(st.none() | v for v in values)))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first=rows, skipped=rows, updating=rows)
def test_rows_come_back_as_they_were_given(env, first, skipped, updating):
    expected = {row[0]: row for row in first}
    database = Database(settings_of(env).database())
    with database.write() as connection:
        TRIED.create(connection)
        insert_tuples(connection, TRIED, list(expected.values()))
        insert_tuples(connection, TRIED, skipped, or_skip=True)
        expected = {row[0]: row for row in reversed(skipped)} | expected
        insert_tuples(connection, TRIED, updating, or_update=tuple(KINDS))
        expected |= {row[0]: row for row in updating}
        assert {row.id: tuple(row) for row in connection.execute(select(TRIED))} == expected
        ids = select(TRIED.c.id)
        found = connection.scalars(ids.where(keyed(TRIED.c.id, "ids")), {"ids": listed("abz")})
        assert {*found} == {*"ab"} & expected.keys()
        assert {*connection.scalars(ids.where(among(TRIED.c.id, "cz")))} == {"c"} & expected.keys()
        TRIED.drop(connection)
    database.close()
