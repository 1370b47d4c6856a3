"""Following live runs, and the webhook."""

import math

import numpy as np
import pytest

import mindinsight as mi
from benchmarks.data import records
from mindinsight.doctor import webhook
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.doctor.track import Track
from mindinsight.doctor.watching import Watch
from mindinsight.store.store import unloaded_store
from tests.support.curves import blown_up, falling, spiked, told, write
from tests.support.events import TENSORBOARD
from tests.support.receiver import receiver

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture(autouse=True)
def _every_look_searches(monkeypatch):
    """Else the clock would decide when a new file is found."""
    monkeypatch.setattr("mindinsight.store.follower._SEARCH_FRACTION", math.inf)


def watch_of(folder):
    return Watch(Doctor(unloaded_store(folder)), Choices())


def test_each_finding_is_told_once_as_it_appears(tmp_path):
    loss = spiked(300)
    loss[550:] = math.nan
    watch, points, heard = watch_of(tmp_path), list(enumerate(loss, 1)), []
    assert watch.look().findings == []
    for stop in range(20, 601, 20):
        TENSORBOARD.append(TENSORBOARD.path(tmp_path / "run"), points[stop - 20 : stop])
        heard += [(stop, one.rule, one.step) for one in watch.look().findings]
    assert heard == [(300, "loss-spike", 300), (560, "non-finite", 551)]
    assert watch.look().diagnosis.findings == mi.diagnose(tmp_path).findings


def test_a_rewritten_past_is_judged_anew(tmp_path):
    watch = watch_of(write(tmp_path, loss=spiked(300)))
    assert len(watch.look().findings) == 1
    TENSORBOARD.write(tmp_path, list(enumerate(falling(), 1))[200:], created=1)
    assert watch.look().diagnosis.findings == told(tmp_path) == []


def test_only_new_points_are_looked_at(tmp_path, monkeypatch):
    path, loss = TENSORBOARD.path(tmp_path), falling(200_100).astype(np.float32)[:, None]
    path.write_bytes(records("tensorboard", ["loss"], np.arange(200_000), loss[:200_000]))
    watch, seen, extended = watch_of(tmp_path), [], Track.extended
    watch.look()
    monkeypatch.setattr(Track, "extended", lambda t, new: seen.append(len(new)) or extended(t, new))
    watch.look()
    assert seen == []
    with path.open("ab") as file:
        file.write(records("tensorboard", ["loss"], np.arange(200_000, 200_100), loss[200_000:]))
    watch.look()
    assert sum(seen) == 101


def test_from_python(tmp_path):
    found = mi.watch(write(tmp_path, loss=spiked()), interval=0.01)
    assert next(found).rule == "loss-spike"
    TENSORBOARD.append(TENSORBOARD.path(tmp_path), [(601, math.inf)])
    assert next(found).message.startswith("loss becomes infinite at step 601")


def deliver(url, folder):
    (store := unloaded_store(folder)).load()
    hook = webhook.Webhook(url, store)
    return hook, hook.deliver(mi.diagnose(folder).findings)


def test_a_webhook_gets_each_finding_once_even_after_a_restart(tmp_path):
    write(tmp_path / "<!everyone>", loss=spiked())
    with receiver() as (url, posts):
        assert deliver(url, tmp_path)[1] is deliver(url, tmp_path)[1] is None
    [post] = posts
    assert post["text"].startswith("&lt;!everyone&gt;: warning loss-spike. loss jumps")
    assert (post["finding"]["run"], post["finding"]["step"]) == ("<!everyone>", 300)


@pytest.mark.parametrize("status", [302, 500])
def test_what_failed_is_sent_again_in_order_and_nowhere_else(tmp_path, monkeypatch, status):
    monkeypatch.setattr(webhook, "_FIRST_WAIT", 0)
    with receiver(200, status) as (url, posts):
        hook, failure = deliver(url, write(tmp_path, **blown_up()))
        assert (f"it answered {status}" in failure, "secret" in failure) == (True, False)
        assert hook.deliver([]) is None
    sent = [post["finding"]["rule"] for post in posts]
    assert sent == ["learning-rate-rise", "gradient-growth", "gradient-growth", "non-finite"]


@pytest.mark.parametrize("url", ["file:hook", "hook", "http://", "http://me:pass@127.0.0.1/"])
def test_what_is_no_webhook(tmp_path, url):
    with pytest.raises(mi.MindInsightError, match="A webhook is"):
        webhook.Webhook(url, unloaded_store(tmp_path))
