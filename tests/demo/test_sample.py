from collections import Counter

import pytest

from tests.support.replay import replay
from worker.demo.sample import SAMPLE, dated, paced
from worker.sources.reader import read_documents


def test_the_sample_is_what_its_readme_says():
    documents = list(read_documents([SAMPLE]))
    assert len(documents) == 200
    (withdrawal,) = (each for each in documents if each.status == "canceled")
    (correction,) = (each for each in documents if each.version == 2)
    ids = Counter(each.id for each in documents)
    assert {id_ for id_, count in ids.items() if count > 1} == {withdrawal.id, correction.id}
    assert not any("台风" in each.text for each in documents[:133])
    assert sum("台风" in each.text for each in documents[133:]) > 15


def test_pacing_follows_the_clock_and_not_the_time_spent_sending(monkeypatch):
    now, times = [0.0], []
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    monkeypatch.setattr("time.sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))
    for _ in paced(range(4), 2):
        times.append(now[0])
        now[0] += 0.25
    assert times == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize("now", [1_800_000_000, 2_300_012_345])
def test_on_any_date_it_has_stories_within_topics_a_lone_document_and_a_breaking_story(monkeypatch, now):
    monkeypatch.setattr("tests.support.replay.NOW", now)
    documents = {each.id: each for each in dated(now)}.values()
    *_, (_, window) = replay([each for each in documents if each.text], step=30)
    assert sum(count >= 3 for count in Counter(each.cluster for each in window.stories).values()) >= 3
    (lone,) = (each for each in window.documents if "图书馆" in each.title)
    assert lone.story not in {each.id for each in window.stories}
    assert window.stories[0].breaking
    assert "台风" in "".join(window.stories[0].keywords)
