from app.store.merging.rules import RULES
from app.store.tables import metadata


def test_every_table_has_a_rule_that_names_only_its_columns():
    assert set(RULES) == set(metadata.tables), "Say in app/store/merging/rules.py how it merges"
    for name, rule in RULES.items():
        named = {*sum(rule.together, ()), *rule.quiet, *rule.first, *rule.derived}
        assert named <= set(metadata.tables[name].c.keys()), name
