from collections import Counter
from datetime import UTC, datetime, timedelta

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


def test_the_sample_is_the_last_days_news_on_any_date():
    now = datetime(2041, 5, 1, tzinfo=UTC)
    hours = [
        (now - datetime.fromisoformat(each.published)) / timedelta(hours=1) for each in dated(now.timestamp())
    ]
    assert hours == sorted(hours, reverse=True)
    assert 8 < hours[0] < 24
    assert hours[-1] == 0
