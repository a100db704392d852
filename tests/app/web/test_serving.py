import mimetypes

from tests.app.service import problem, serving


def test_an_unknown_address_is_a_page_in_a_browser_and_a_problem_elsewhere(sqlite_api):
    browser = {"Accept": "text/html,*/*"}
    answer = sqlite_api.get("/mesurements", headers=browser)
    assert (answer.status_code, "<h1>Not found</h1>" in answer.text) == (404, True)
    problem(sqlite_api.get("/mesurements"), 404, "not_found")
    problem(sqlite_api.get("/api/v1/mesurements", headers=browser), 404, "not_found")


def test_static_files_keep_their_types_whatever_the_system_says(sqlite_env):
    types = {"js/api.js": "text/javascript", "css/scan.css": "text/css", "logo.svg": "image/svg"}
    for suffix in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", suffix)
    with serving(sqlite_env) as api:
        for name, kind in types.items():
            assert api.get(f"/static/{name}").headers["content-type"].startswith(kind)
