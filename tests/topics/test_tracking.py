from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.replay import NOW, clusters_of, replay
from tests.support.synthetic import mixture, topic, topic_of
from worker.engine.engine import Engine
from worker.engine.protocol import Received, Remembered
from worker.errors import StoreError
from worker.model import Document, iso_time
from worker.settings import ClusterSettings
from worker.topics.tracker import Topics


def steady(steps, first=0, **counts):
    return [each for seed in range(first, first + steps) for each in mixture(seed, **counts)]


def windows_of(stream, window=500, step=100, engine=None):
    return [each for _, each in replay(stream, window, step, engine)]


def ids_by_topic(window):
    return {topic_of(cluster.representatives[0]): cluster.id for cluster in window.clusters}


def events_in(windows):
    return [(event.type, event.from_, event.to) for window in windows for event in window.events]


def recluster(engine, reports):
    engine.read({each.id: Received(each, 0) for each in reports})
    return engine.recluster([each.id for each in reports], 0).window


@pytest.mark.parametrize("window", [500, 100], ids=["sliding", "disjoint"])
@pytest.mark.parametrize("k", [None, 3])
def test_ids_last_and_the_map_stays_put(window, k):
    windows = windows_of(steady(12, port=50, rail=30, storm=20), window, engine=Engine(ClusterSettings(k)))
    assert all(ids_by_topic(each) == {"port": "c1", "rail": "c2", "storm": "c3"} for each in windows)
    assert not events_in(windows[1:])
    assert {cluster.first_seen for each in windows for cluster in each.clusters} == {iso_time(NOW)}

    def centres(window):
        return np.array(
            [
                np.mean([(d.x, d.y) for d in window.documents if d.cluster == c], axis=0)
                for c in ("c1", "c2", "c3")
            ]
        )

    for before, after in pairwise(map(centres, windows[5:])):
        if window == 500:
            assert np.abs(after - before).max() < 0.25 * np.ptp(before, axis=0).max()
        assert np.linalg.norm(after[:, None] - before, axis=2).argmin(axis=1).tolist() == [0, 1, 2]


def test_a_new_subject_is_created_surges_and_closes_and_its_id_is_not_used_again():
    usual, breaking = {"port": 60, "rail": 40}, {"port": 40, "rail": 30, "quake": 30}
    stream = steady(6, **usual) + steady(1, 6, **breaking) + steady(6, 7, **usual) + steady(1, 13, **breaking)
    windows = windows_of(stream)
    assert events_in(windows[1:]) == [
        ("created", [], ["c3"]),
        ("surging", ["c3"], ["c3"]),
        ("closed", ["c3"], []),
        ("created", [], ["c4"]),
        ("surging", ["c4"], ["c4"]),
    ]
    assert [(each.size, each.growth, each.surging) for each in windows[6].clusters if each.id == "c3"] == [
        (30, 30, True)
    ]
    assert not any(each.surging for each in windows[8].clusters)


@pytest.mark.parametrize("reprinted", [False, True])
def test_an_old_topic_surges_on_new_reports_but_not_on_reprints(reprinted):
    burst = topic("storm", 50, seed=99)
    if reprinted:
        burst = [Document(each.id, text=burst[0].text) for each in burst]
    windows = windows_of(steady(6, port=60, rail=32, storm=8) + burst + steady(1, 7, port=30, rail=20))
    assert events_in(windows[-1:]) == ([] if reprinted else [("surging", ["c3"], ["c3"])])


def test_a_change_of_k_splits_and_merges_across_restarts():
    reports, memory, documents, windows = mixture(port=120, rail=80), None, [], []
    for k in (1, 2, 1):
        engine = Engine(ClusterSettings(k))
        engine.restore(Remembered(memory, documents=documents))
        windows.append(recluster(engine, reports))
        memory, documents = engine._topics.memory(), windows[-1].documents
    assert events_in(windows) == [
        ("created", [], ["c1"]),
        ("split", ["c1"], ["c1", "c2"]),
        ("merged", ["c1", "c2"], ["c1"]),
    ]


@pytest.mark.parametrize("overlap", [200, 0])
def test_a_restored_engine_keeps_the_ids(overlap):
    first, second = Engine(ClusterSettings()), Engine(ClusterSettings())
    old, new = mixture(port=100, rail=80, storm=60), mixture(1, port=20, rail=40, storm=60)
    before = recluster(first, old)
    second.restore(Remembered(first._topics.memory(), documents=before.documents))
    second.read({each.id: Received(each, 0) for each in new})
    assert {
        (topic_of(each.id), each.cluster) for each in second.assign([each.id for each in new])
    } == ids_by_topic(before).items()
    assert ids_by_topic(recluster(second, old[:overlap] + new)) == ids_by_topic(before)


def test_provisional_clusters_are_confirmed_and_a_stranger_gets_none():
    stream = [
        *steady(3, port=60, rail=40),
        Document("stranger", text="央行降准"),
        *mixture(9, port=20, rail=20),
    ]
    steps = list(replay(stream, 500, 100))
    assert {each.cluster for each in steps[0][0]} == {None}
    provisional, window = steps[-1]
    assert provisional[0].cluster is None
    assert all(clusters_of(window)[each.id] == each.cluster for each in provisional)


def test_a_correction_can_change_the_cluster():
    engine, reports = Engine(ClusterSettings()), mixture(port=60, rail=60)
    wrong = next(each for each in reports if topic_of(each.id) == "port")
    ids = ids_by_topic(recluster(engine, reports))
    engine.read({"corrected": Received(Document(wrong.id, text=topic("rail", 1, seed=5)[0].text), 1)})
    window = engine.recluster([*(each.id for each in reports if each is not wrong), "corrected"], 1).window
    assert clusters_of(window)[wrong.id] == ids["rail"]


def test_sources_are_counted_once_each():
    reports = topic("port", 20, 0, source="A") + topic("port", 20, 1, source="B") + topic("port", 20, 2)
    assert [each.sources for each in recluster(Engine(ClusterSettings()), reports).clusters] == [2]


STORED = (
    b'{"version":1,"issued":17,"stories":[{"id":"c9","first_seen":"2027-01-02T08:00:00Z","size":40,"peak":50,'
    b'"share":1.0,"surging":false,"centre":[0.5,1.5],'
    b'"gist":[[7954002811275089708,2.0,0.5],[8528099877537633024,2.0,0.5]]}]}'
)


def test_the_first_stored_format_opens_with_its_term_ids():
    engine = Engine(ClusterSettings())
    engine.restore(Remembered(STORED))
    engine.read(
        {"a": Received(Document("a", text="copper"), 0), "b": Received(Document("b", text="央行"), 0)}
    )
    assert [each.cluster for each in engine.assign(["a", "b"])] == ["c9", "c9"]
    assert [each.id for each in recluster(engine, topic("port", 30)).clusters] == ["c18"]


def test_a_later_stored_format_is_refused():
    with pytest.raises(StoreError, match="format 2"):
        Topics(None).restore(b'{"version":2,"stories":"anything"}', [])


@settings(max_examples=25)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(["port", "rail", "storm", "vote"]), st.integers(1, 15)), max_size=12
    )
)
def test_the_events_account_for_every_id(batches):
    stream = [each for seed, counts in enumerate(batches) for each in mixture(seed, **counts)]
    live, ever = set(), set()
    for window in windows_of(stream, 30, 10):
        for event in window.events:
            born = set(event.to) - live
            assert set(event.from_) <= live
            assert not born & ever
            live, ever = (live - set(event.from_)) | set(event.to), ever | born
        assert live == {each.id for each in window.clusters}
