import shutil

import pytest

from app.acquisition.folder import FolderStation
from app.acquisition.station import Station
from app.ingest import averaging
from drivers.formats.names import sample_name
from drivers.svc import arrivals
from tests.app.api.user import (
    configure,
    create,
    detail,
    file_names,
    get,
    listed,
    ok,
    rock_file,
    send_files,
)
from tests.app.postgres import running_postgres
from tests.app.service import environment, follow, problem, run_job, serving, wait_for


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


@pytest.fixture
def watched(sqlite_env, folder):
    with watching(sqlite_env, folder) as api:
        yield api


def watching(env, folder):
    return serving(env | {"ORELIGHT_INSTRUMENT": f"folder:{folder}"})


def press(api, sample_id, repeats, **more):
    order = {"sample_id": sample_id, "repeats": repeats, **more}
    return ok(api.post("/api/v1/instrument/measure", json=order), 202)["url"]


def write(folder, *names):
    """The counter in each name gives the second of the scan."""
    for name in names:
        rock, _, counter = name.partition("_")
        (folder / f"{name}.sig").write_bytes(rock_file(rock, at_s=int(counter)))


def stored(api, count, campaign="default"):
    wait_for(lambda: len(listed(api, campaign)) >= count)
    return dict(file_names(api, campaign))


def counted(api, url, done):
    wait_for(lambda: ok(api.get(url))["done"] == done)


def test_five_presses_make_five_samples_under_three_references(env, folder, reference_data):
    files = sorted((reference_data / "instrument-files/sig").glob("bnl__*[0-9].sig"))
    with watching(env, folder) as api:
        for number, repeats in enumerate((2, 3, 3, 6, 2)):
            url = press(api, f"S{number}", repeats)
            for _ in range(repeats):
                shutil.copy2(files.pop(0), folder)
            assert follow(api, url)["measurement"]["result"]["status"] == "uncalibrated"
        scans = [detail(api, each)["scans"] for each in listed(api)]
    assert [len(own) for own in scans] == [2, 3, 3, 6, 2]
    assert all(len({sample_name(scan["name"]) for scan in own}) == 1 for own in scans)
    references = [scan["reference"] for own in scans for scan in own]
    assert [references.count(id_) for id_ in dict.fromkeys(references)] == [5, 9, 2]


def test_unasked_files_are_stored_singly_and_once_even_after_a_stop(env, folder):
    with watching(env, folder) as api:
        problem(api.post("/api/v1/instrument/reference"), 409, "reference_in_files")
        order = {"campaign": "demo", "sample_id": "A"}
        problem(api.post("/api/v1/instrument/measure", json=order), 409, "simulated_campaign")
        create(api, "pit")
        url = press(api, "A", 2, campaign="pit")
        (folder / "a_1.sig.jpg").write_bytes(b"\xff\xd8\xff")
        write(folder, "a_1", "a_2", "a_3")
        assert stored(api, 2, "pit") == {"A": ["a_1.sig", "a_2.sig"], "a_3": ["a_3.sig"]}
    write(folder, "b_4", "b_5")
    with watching(env, folder) as api:
        assert list(stored(api, 4, "pit")) == ["A", "a_3", "b_4", "b_5"]
        assert listed(api) == []
        assert ok(api.get(url))["measurement"]["sample_id"] == "A"


def test_a_half_written_file_is_waited_for(watched, folder):
    url, content = press(watched, "A", 2), rock_file("a", at_s=2)
    write(folder, "a_1")
    counted(watched, url, 1)
    with (folder / "a_2.sig").open("wb", buffering=0) as file:
        file.write(content[:20_000])
        write(folder, "a_3")
        assert ok(watched.get(url))["done"] == 1
        file.write(content[20_000:])
    assert stored(watched, 2) == {"A": ["a_1.sig", "a_2.sig"], "a_3": ["a_3.sig"]}


def test_a_file_begun_before_the_press_is_not_this_sample(watched, folder):
    write(folder, "day_1")
    stored(watched, 1)
    write(folder, "day_2")
    with (folder / "day_3.sig").open("wb") as slow:
        press(watched, "B", 2)
        slow.write(rock_file("day", at_s=3))
    write(folder, "day_4", "day_5")
    found = stored(watched, 4)
    assert found.pop("B") == ["day_4.sig", "day_5.sig"]
    assert set(found) == {"day_1", "day_2", "day_3"}


def test_a_file_written_anew_after_the_press_is_this_sample(watched, folder):
    for second, sample_id in enumerate("AB"):
        url = press(watched, sample_id, 1)
        (folder / "last.sig").write_bytes(rock_file(sample_id, at_s=second))
        follow(watched, url)
    assert stored(watched, 2) == {"A": ["last.sig"], "B": ["last.sig"]}


def test_a_late_repeat_of_the_sample_before_is_left_out(watched, folder):
    url = press(watched, "A", 1)
    write(folder, "a_1")
    follow(watched, url)
    url = press(watched, "B", 2)
    write(folder, "a_2", "b_3", "b_4")
    assert "a_2.sig" in follow(watched, url)["message"]
    assert stored(watched, 3) == {"A": ["a_1.sig"], "a_2": ["a_2.sig"], "B": ["b_3.sig", "b_4.sig"]}


def test_a_cancelled_samples_files_are_put_aside_under_its_id(watched, folder):
    url = press(watched, "A", 3)
    write(folder, "day_1", "day_2")
    counted(watched, url, 2)
    assert ok(watched.post(f"{url}/cancel"))["state"] == "cancelled"
    press(watched, "B", 1)
    write(folder, "day_3")
    assert stored(watched, 2) == {"A": ["day_1.sig", "day_2.sig"], "B": ["day_3.sig"]}
    configure(watched, "default", cuts_nm=[985, 1895])
    run_job(watched, "reprocess")
    aside = listed(watched)[0]
    assert (aside["revision"], aside["result"]["reason"]) == (2, "put_aside")


def test_the_next_rocks_files_never_fill_a_sample_that_is_short(env, folder, monkeypatch):
    with watching(env, folder) as api:
        create(api, "pit")
        url = press(api, "A17", 10, campaign="pit", hole="DH1")
        write(folder, *(f"A17_{n}" for n in range(4)))
        counted(api, url, 4)
    with watching(env, f"{folder}/") as api:
        counted(api, url, 4)
        write(folder, *(f"A18_{n}" for n in range(4, 10)))
        wait_for(lambda: get(api, "instrument")["files"]["unasked_count"] == 6)
        assert "A18_9.sig" in ok(api.get(url))["message"]
        assert get(api, "campaigns/pit/next")["next_sample_id"] is None
        made = ok(api.post(f"{url}/finish"))["measurement"]
        assert (made["campaign"], made["hole"]) == ("pit", "DH1")
    # The files are on show from the first answer, however late the folder's thread begins.
    monkeypatch.setattr(FolderStation, "_attend", Station._attend)
    with watching(env, folder) as api:
        ids = [each["id"] for each in get(api, "instrument")["files"]["unasked"]]
        order = {"campaign": "pit", "sample_id": "A18", "files": ids}
        assert ok(api.post("/api/v1/instrument/files/give", json=order))["state"] == "done"
        problem(api.post("/api/v1/instrument/files/give", json=order), 409, "changed_meanwhile")
        assert {id_: len(names) for id_, names in file_names(api, "pit")} == {"A17": 4, "A18": 6}
        assert get(api, "instrument")["files"]["unasked"] == []


def test_names_that_tell_nothing_leave_two_rocks_to_the_spectra(watched, folder):
    url = press(watched, "A17", 5)
    for second, rock in enumerate(["A17"] * 2 + ["A18"] * 3):
        name = f"270102_12{second // 2:02}_R001_T00{second}.sig"
        (folder / name).write_bytes(rock_file(rock, at_s=second))
    assert follow(watched, url)["measurement"]["result"]["reason"] == "two_rocks"


def test_a_file_that_makes_a_reader_raise_jams_nothing(watched, folder, monkeypatch):
    def read_file(name, data, real=arrivals.read_file):
        return 1 / 0 if name.startswith("odd") else real(name, data)

    monkeypatch.setattr(arrivals, "read_file", read_file)
    queue = watched.app.state.switch.station._folder._queue
    queue._hold_s = queue._give_up_s = 0.1
    url = press(watched, "A", 1)
    write(folder, "odd_1", "odd_2", "a_3")
    assert follow(watched, url)["state"] == "done"
    wait_for(lambda: get(watched, "instrument")["files"]["broken_count"] == 2)
    assert ok(watched.post("/api/v1/instrument/files/dismiss"))["problem"] is None


def test_a_broken_file_is_dismissed_removed_or_mended_and_given(watched, folder):
    def notices(broken, unasked):
        files = get(watched, "instrument")["files"]
        return (files["broken_count"], files["unasked_count"]) == (broken, unasked) and files

    queue = watched.app.state.switch.station._folder._queue
    queue._hold_s = queue._give_up_s = 0.1
    for name in ("a_1", "a_2", "a_3"):
        (folder / f"{name}.sig").write_bytes(rock_file()[:300])
    write(folder, "b_4")
    files = wait_for(lambda: notices(3, 1))
    chosen = [each["id"] for each in files["broken"] if "a_1" in each["cause"]]
    ok(watched.post("/api/v1/instrument/files/dismiss", json={"files": chosen}))
    assert notices(2, 1)
    (folder / "a_2.sig").unlink()
    write(folder, "a_3")
    order = {"sample_id": "A", "files": [wait_for(lambda: notices(0, 2))["unasked"][-1]["id"]]}
    ok(watched.post("/api/v1/instrument/files/give", json=order))
    assert dict(file_names(watched)) == {"b_4": ["b_4.sig"], "A": ["a_3.sig"]}


def test_a_copy_or_the_panel_is_no_repeat(watched, folder):
    send_files(watched, {"old.sig": rock_file("a", at_s=1)})
    url = press(watched, "A", 2)
    write(folder, "a_1")
    assert "copy" in wait_for(lambda: ok(watched.get(url))["message"])
    (folder / "a_WR_2.sig").write_bytes(rock_file("panel", at_s=2))
    write(folder, "a_3")
    shutil.copy(folder / "a_3.sig", folder / "a_4.sig")
    write(folder, "a_5")
    assert stored(watched, 3)["A"] == ["a_3.sig", "a_5.sig"]


def test_one_odd_file_stops_no_other(sqlite_env, folder, monkeypatch):
    def combine(scans, *more, real=averaging.combine):
        if any(scan.taken_at.second == 2 for scan in scans):
            raise ArithmeticError("an unforeseen fault")
        return real(scans, *more)

    monkeypatch.setattr(averaging, "combine", combine)
    write(folder, "a_1", "a_2", "a_3")
    with watching(sqlite_env, folder) as api:
        assert list(stored(api, 2)) == ["a_1", "a_3"]
        assert get(api, "instrument")["problem"] == "a_2.sig: an unforeseen fault"
        url = press(api, "B", 2)
        write(folder, "b_62", "b_63")
        assert follow(api, url)["state"] == "failed"
        press(api, "C", 1)
        write(folder, "c_70")
        assert set(stored(api, 4)) == {"a_1", "a_3", "b_63", "C"}


def test_a_sample_outlasts_a_database_outage(tmp_path, folder):
    with (
        running_postgres() as server,
        watching(environment(tmp_path / "data", server.new_database()), folder) as api,
    ):
        url = press(api, "A", 3)
        write(folder, "a_1")
        counted(api, url, 1)
        server.stop()
        try:
            write(folder, "a_2", "a_3")
            assert "database" in wait_for(lambda: ok(api.get(url))["message"])
        finally:
            server.start()
        assert follow(api, url)["message"] is None
        assert file_names(api) == [("A", ["a_1.sig", "a_2.sig", "a_3.sig"])]
