from concurrent.futures import ThreadPoolExecutor

from tests.app.api.user import get, ok
from tests.app.service import OPERATOR_KEY, client, problem, wait_for

REGISTER = "/api/v1/campaigns/default/register"


def test_a_call_is_followed_and_cancelled_by_its_caller_alone(sqlite_api):
    api, headers = sqlite_api, {"Orelight-Work": "w1", "Idempotency-Key": "k1"}

    def load():
        return api.post(REGISTER, files={"file": ("plan.csv", b"Sample\nA\n")}, headers=headers)

    with ThreadPoolExecutor() as pool, api.app.state.site.write():  # Which holds the call up.
        answer = pool.submit(load)
        wait_for(lambda: get(api, "work/w1"))
        with client(api.base_url, OPERATOR_KEY) as other:
            assert ok(other.post("/api/v1/work/w1/cancel")) is None
        problem(api.get(REGISTER, headers=headers), 409, "work_under_way")
        assert ok(api.post("/api/v1/work/w1/cancel")).keys() == {"doing", "done", "total"}
    assert "Nothing was changed" in problem(answer.result(), 409, "cancelled")["detail"]
    assert get(api, "work/w1") is None
    assert get(api, "campaigns/default/register")["registered"] == 0
    assert ok(load())["added"] == 1
