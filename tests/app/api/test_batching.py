import asyncio

from app.api.batching import Batcher
from app.errors import UnavailableError


def together(work, items):
    async def submit():
        batcher = Batcher(work)
        return await asyncio.gather(*map(batcher.submit, items), return_exceptions=True)

    return asyncio.run(submit())


def test_one_items_failure_fails_no_other():
    done = []

    def invert(items):
        answers = [1 / each for each in items]
        done.extend(items)
        return answers

    answers = together(invert, [1, 0, 2, 4, 0])
    assert [type(each) for each in answers[1::3]] == [ZeroDivisionError] * 2
    assert (answers[0], *answers[2:4]) == (1, 0.5, 0.25)
    assert done == [1, 2, 4]


def test_a_batch_that_met_an_outage_is_not_run_again():
    tries = []

    def store(items):
        tries.append(items)
        raise UnavailableError("The database went away during the commit.")

    assert {type(each) for each in together(store, [1, 2, 3])} == {UnavailableError}
    assert tries == [[1, 2, 3]]
