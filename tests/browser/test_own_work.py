"""What users make in the page is kept: over double clicks, reloads, outages and other tabs."""

import math
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect

import mindinsight as mi
from tests.server.test_dump_routes import LARGE
from tests.store.test_training_identity import train
from tests.support.browser import act, card
from tests.support.dumps import write_dump
from tests.support.processes import eventually, serving

WATCHPOINTS = "/#/debug?debug.view=watchpoints"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own_work")
    for name in "ab":
        train(folder / name, losses=[3, math.nan])
    write_dump(folder / "dump", {"Add.add": np.float32([2])})
    return folder


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(scope="module")
def running(folder, shared_workspace):
    with serving(folder, "--workspace", shared_workspace) as started:
        started.wait_until_loaded()
        yield started


@pytest.fixture
def server(running, shared_workspace):
    """With an empty notebook."""
    for name in ("notebook.backup.sqlite", "notebook.sqlite"):
        (shared_workspace / name).unlink(missing_ok=True)
    return running


@pytest.fixture
def page(new_page):
    return new_page(expected=["net::ERR_", "409", "404"])


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def stop_polling(page):
    """As in a hidden tab, which hears of changes only every half minute."""
    page.route("**/api/status", lambda route: None)
    page.wait_for_event("request", lambda request: request.url.endswith("/api/status"))


def stored(server, field, run="a"):
    annotations = server.json("/api/notebook")["annotations"]
    return next((entry[field] for entry in annotations if entry["run"] == run), None)


def views(server):
    return {view["name"]: view["address"] for view in server.json("/api/notebook")["views"]}


def limits(server):
    watchpoints = server.json("/api/watchpoints")["watchpoints"]
    return [watchpoint["parameters"].get("max_gt") for watchpoint in watchpoints]


def save_limits(server, *values):
    watchpoints = [{**LARGE, "parameters": {"max_gt": value}} for value in values]
    server.json("/api/watchpoints/save", {"watchpoints": watchpoints})


def note_field(page, server, run="a"):
    page.goto(f"{server.url}/#/scalars?details={run}")
    return page.get_by_role("textbox", name="Note", exact=True)


def slow_double_click(page, target, has_changed):
    """The list has changed before the second click, as it has for a person."""
    target.hover()
    page.mouse.down()
    page.mouse.up()
    has_changed()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(450)


def test_deleting_and_replacing_a_view(page, server):
    saved = {"one": "/scalars?smooth=0.5", "two": "/compare"}
    for name, address in saved.items():
        server.json("/api/notebook/save-view", {"name": name, "address": address})
    page.goto(f"{server.url}/#/scalars")
    button(page, "Saved views").click()
    first = button(page, "Delete one")
    slow_double_click(page, first, expect(first).to_be_hidden)
    assert list(views(server)) == ["two"]

    page.get_by_label("Name this view").fill("two")
    button(page, "Replace").click()
    expect(page.get_by_text("Replaced the view")).to_be_visible()
    assert views(server) == {"two": "/scalars"}
    button(page, "Undo").click()
    expect(page.get_by_text("Deleted the view")).to_be_visible()
    page.keyboard.press("Control+z")
    eventually(lambda: views(server) == saved)


def test_a_view_that_another_tab_has_just_saved_is_not_replaced(page, server):
    page.goto(f"{server.url}/#/scalars")
    button(page, "Saved views").click()
    stop_polling(page)
    server.json("/api/notebook/save-view", {"name": "mine", "address": "/compare"})
    page.get_by_label("Name this view").fill("mine")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(button(page, "Replace")).to_be_visible()
    assert views(server) == {"mine": "/compare"}


def test_deleting_and_resetting_watchpoints(page, server):
    save_limits(server, 1, 2, 3)
    page.goto(server.url + WATCHPOINTS)
    bins = button(page, "Remove")
    slow_double_click(page, bins.first, lambda: expect(bins).to_have_count(2))
    assert limits(server) == [2, 3]
    button(page, "Restore the recommended watchpoints").dblclick()
    expect(page.get_by_text("Replaced all watchpoints")).to_be_visible()
    button(page, "Undo").click()
    expect(bins).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(bins).to_have_count(3)
    assert limits(server) == [1, 2, 3]


def test_two_tabs_change_the_watchpoints(page, server):
    save_limits(server, 1, 2)
    page.goto(server.url + WATCHPOINTS)
    expect(button(page, "Remove")).to_have_count(2)
    stop_polling(page)
    save_limits(server, 9, 1, 2)
    button(page, "Remove").first.click()
    expect(page.get_by_role("alert")).to_contain_text("also changed elsewhere")
    assert limits(server) == [9, 2]

    button(page, "Edit").last.click()
    save_limits(server, 9, 7)
    page.get_by_label("max >", exact=True).fill("5")
    button(page, "Save and check").click()
    expect(page.get_by_text("Your version was added")).to_be_visible()
    assert limits(server) == [5, 9, 7]


def test_removing_a_tag_and_a_note(page, server):
    change = {"runs": ["a"], "add_tags": ["x1", "x2"], "note": "precious"}
    server.json("/api/notebook/annotate", change)
    note = note_field(page, server)
    tag = button(page, "Remove the tag x1")
    slow_double_click(page, tag, expect(tag).to_be_hidden)
    assert stored(server, "tags") == ["x2"]
    button(page, "Undo").click()
    expect(tag).to_be_visible()

    note.fill("")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Removed a note on a")).to_be_visible()
    assert stored(server, "note") == ""
    page.keyboard.press("Control+z")
    eventually(lambda: stored(server, "note") == "precious")


@pytest.mark.parametrize(
    ("saved", "typed", "replacement"),
    [
        ("precious", "", "x"),
        ("", "precious", ""),
        ("old", " and new", "a longer text than before"),
    ],
)
def test_typing_over_a_note(page, server, saved, typed, replacement):
    server.json("/api/notebook/annotate", {"runs": ["a"], "note": saved})
    note = note_field(page, server)
    expect(note).to_have_value(saved)
    note.press("End")
    note.press_sequentially(typed)
    eventually(lambda: stored(server, "note") == saved + typed)
    note.press("Control+a")
    note.press(replacement[:1] or "Delete")
    note.press_sequentially(replacement[1:])
    button(page, "Close").click()
    eventually(lambda: (stored(server, "note") or "") == replacement)
    button(page, "Undo").click()
    eventually(lambda: stored(server, "note") == saved + typed)
    expect(button(page, "Undo")).to_be_hidden()


def test_an_input_method_deletes_nothing(page, server):
    note = note_field(page, server)
    note.click()
    browser = page.context.new_cdp_session(page)
    letters = {"text": "xuexilv", "selectionStart": 7, "selectionEnd": 7}
    browser.send("Input.imeSetComposition", letters)
    browser.send("Input.insertText", {"text": "学习率"})
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    button(page, "Close").click()
    expect(note).to_be_hidden()
    assert (stored(server, "note"), button(page, "Undo").count()) == ("学习率", 0)


def test_a_click_beside_a_sheet_loses_no_input(page, server):
    save_limits(server, 1)
    page.goto(server.url + WATCHPOINTS)
    button(page, "Edit").click()
    page.get_by_label("max >", exact=True).fill("77")
    page.mouse.click(100, 500)
    button(page, "Save and check").click()
    eventually(lambda: limits(server) == [77])
    button(page, "Edit").click()
    expect(page.get_by_label("max >", exact=True)).to_have_value("77")
    page.mouse.click(100, 500)
    expect(page.get_by_role("dialog")).to_be_hidden()

    note_field(page, server)
    page.get_by_label("Add a tag").press_sequentially("typed")
    page.mouse.click(100, 500)
    eventually(lambda: stored(server, "tags") == ["typed"])


def test_waiting_drafts_share_a_notice_beside_the_sheet(page, server):
    note = note_field(page, server)
    page.route("**/api/notebook/annotate", lambda route: route.abort())
    page.get_by_role("textbox", name="Name", exact=True).fill("label")
    with page.expect_request(lambda request: '"note"' in (request.post_data or "")):
        note.fill("note")
    page.wait_for_timeout(200)
    notice = page.get_by_text("Your text for a is kept")
    expect(notice).to_have_count(1)
    box = notice.bounding_box()
    assert 0 < box["x"] < page.get_by_role("dialog").bounding_box()["x"] - box["width"]


def test_removing_a_threshold(page, server):
    rules = "&".join(f'alert=["loss","any",">",{limit}]' for limit in (10, 20))
    page.goto(f"{server.url}/#/scalars?{rules}")
    act(card(page, "loss"), "Thresholds")
    bins = page.get_by_role("dialog").get_by_role("button", name="Remove")
    slow_double_click(page, bins.first, lambda: expect(bins).to_have_count(1))
    expect(bins).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(bins).to_have_count(2)


def test_the_doctors_settings_and_findings(page, server):
    def settings():
        answer = server.json("/api/doctor/settings")
        return answer["tags"], [rule["name"] for rule in answer["rules"] if not rule["is_on"]]

    page.goto(f"{server.url}/#/doctor")
    dismiss = button(page, "Dismiss")
    slow_double_click(page, dismiss.first, lambda: expect(dismiss).to_have_count(1))
    button(page, "Undo").click()
    expect(dismiss).to_have_count(2)

    page.get_by_role("button", name="Rules").click()
    rule = page.get_by_role("group", name="plateau").get_by_role("checkbox")
    expect(rule).to_be_checked()
    stop_polling(page)
    server.json("/api/doctor/save", {"tags": {"loss": "loss"}})
    rule.uncheck()
    expect(page.get_by_role("alert")).to_contain_text("also changed elsewhere")
    assert settings() == ({"loss": "loss"}, ["plateau"])
    page.get_by_role("heading").get_by_role("button").dblclick()
    expect(rule).to_be_checked()
    assert settings() == ({}, [])
    button(page, "Undo").click()
    expect(rule).not_to_be_checked()
    assert settings() == ({"loss": "loss"}, ["plateau"])


def test_a_note_is_saved_as_it_is_typed_and_survives_an_outage_and_a_reload(page, server):
    note = note_field(page, server)
    note.press_sequentially("one")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert stored(server, "note") == "one"

    page.route("**/api/notebook/annotate", lambda route: route.abort())
    note.press_sequentially(" 二")
    expect(page.get_by_text("kept in this browser")).to_be_visible()
    page.reload()
    expect(note).to_have_value("one 二")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    assert stored(server, "note") == "one"

    page.unroute("**/api/notebook/annotate")
    expect(page.get_by_text("Not saved yet")).to_be_hidden()
    assert stored(server, "note") == "one 二"
    expect(note).to_have_value("one 二")
    assert "二" not in page.evaluate("JSON.stringify(localStorage)")


def test_a_write_whose_answer_is_lost_is_no_conflict(page, server):
    def lose_answer(route):
        route.fetch()
        route.abort()

    note = note_field(page, server)
    page.route("**/api/notebook/annotate", lose_answer, times=1)
    stop_polling(page)
    note.fill("first")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    note.fill("first and second")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert stored(server, "note") == "first and second"


@pytest.mark.parametrize(
    ("choice", "kept", "dropped"),
    [("both", "theirs\n\nmine", None), ("mine", "mine", "theirs"), ("theirs", "theirs", "mine")],
)
def test_two_tabs_write_one_note(page, server, choice, kept, dropped):
    note = note_field(page, server)
    note.fill("m")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    server.json("/api/notebook/annotate", {"runs": ["a"], "note": "theirs"})
    note.press_sequentially("ine")
    expect(card(page, "Not saved yet").get_by_role("definition")).to_have_text(["theirs", "mine"])
    assert stored(server, "note") == "theirs"
    page.reload()
    button(page, f"Keep {choice}").click()
    eventually(lambda: stored(server, "note") == kept)
    expect(note).to_have_value(kept)
    if dropped:
        page.keyboard.press("Control+z")
        expect(note).to_have_value(dropped)
        eventually(lambda: stored(server, "note") == dropped)


def test_a_draft_does_not_go_to_a_new_training_of_the_same_name(page, server, folder):
    train(folder / "reused", 50)
    note = note_field(page, server, "reused")
    eventually(lambda: not server.json("/api/status")["is_loading"])
    page.route("**/api/notebook/annotate", lambda route: route.abort())
    note.fill("for the old one")
    old_id = server.json("/api/notebook")["training_ids"]["reused"]
    shutil.rmtree(folder / "reused")
    train(folder / "reused", 100)
    eventually(lambda: server.json("/api/notebook")["training_ids"].get("reused", old_id) != old_id)
    page.unroute("**/api/notebook/annotate")
    page.reload()
    expect(card(page, "Not saved yet")).to_contain_text("no longer there")
    expect(card(page, "Not saved yet")).to_contain_text("for the old one")
    expect(note).to_have_value("")
    button(page, "Discard").click()
    expect(card(page, "Not saved yet")).to_be_hidden()
    assert stored(server, "note", "reused") is None


def test_a_locked_notebook(page, server, folder, shared_workspace):
    mi.open(folder, shared_workspace).runs["b"].annotate(archived=True)
    with closing(sqlite3.connect(shared_workspace / "notebook.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        page.goto(f"{server.url}/#/scalars?run=a&run=b")
        expect(page.get_by_role("alert")).to_contain_text("locked, damaged or missing")
        expect(card(page, "loss").get_by_role("listitem")).to_have_count(1)
    expect(page.get_by_role("alert")).to_be_hidden()
