from hypothesis import given
from hypothesis import strategies as st

from app.domain.edits import changed_fields
from app.errors import ConflictError

STANDARDS = st.dictionaries(st.sampled_from("abc"), st.integers(0, 2))
SETTINGS = st.fixed_dictionaries({"cutoff": st.none() | st.integers(0, 2), "standards": STANDARDS})


def flat(settings):
    return {"cutoff": settings["cutoff"]} | {k: settings["standards"].get(k) for k in "abc"}


@given(SETTINGS, SETTINGS, SETTINGS)
def test_two_editors_both_keep_their_changes_or_the_second_is_refused(seen, first, second):
    was, one, other = flat(seen), flat(first), flat(second)
    clash = any(len({was[k], one[k], other[k]}) == 3 for k in was)
    try:
        saved = first | changed_fields(first, second, seen)
    except ConflictError:
        assert clash
    else:
        assert not clash
        assert flat(saved) == {k: one[k] if other[k] == was[k] else other[k] for k in was}
