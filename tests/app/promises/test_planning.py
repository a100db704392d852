"""The database knows enough of its rows, and has the indexes, to read a large campaign quickly."""

from sqlalchemy import event

from app.domain.sample import SampleRecord
from app.store import filtering, samples, statistics
from app.workspace.opening import open_site
from tests.app.service import environment, settings_of


def test_postgres_learns_of_each_campaigns_rows_as_they_arrive(postgres, tmp_path):
    with open_site(settings_of(environment(tmp_path, postgres.new_database()))) as site:
        for name, count in (
            ("default", 4 * statistics.FIRST_ROWS),
            ("demo", statistics.FIRST_ROWS),
        ):
            own = site.campaign(name).id
            new = [SampleRecord(f"{name}{n}", own, str(n), True, "sample") for n in range(count)]
            with site.write() as connection:
                samples.put(connection, new)
                query = f"EXPLAIN (FORMAT JSON) SELECT * FROM samples WHERE campaign_id = '{own}'"
                assert connection.exec_driver_sql(query).scalar()[0]["Plan"]["Plan Rows"] == count


def test_sqlite_counts_through_its_partial_indexes(sqlite_api):
    site, asked = sqlite_api.app.state.site, []
    campaign = site.campaign("demo")
    with site.read() as connection:
        event.listen(connection, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        filtering.tally(connection, campaign)
        samples.keys_to_scan(connection, campaign.id)
        plans = [
            connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {q}", p).all() for q, p in asked[:]
        ]
    for index in ("COVERING INDEX results_on_show", "spoilt_results", "samples_in_register"):
        assert index in str(plans)
