"""The topics alone, told each document's story, from window to window."""

import codecs
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.metrics import adjusted_mutual_info_score

from tests.support.data import corpus, documents
from tests.support.synthetic import mixture, topic, topic_of
from worker.model import Document, Placement
from worker.settings import ClusterSettings
from worker.text.texts import Reviewed, Texts, review_documents
from worker.topics.represent import represent
from worker.topics.stopwatch import Stopwatch
from worker.topics.surges import FRESH_SECONDS
from worker.topics.tracker import Members, Topics


def step(topics, members, now):
    return topics.step(members, topics.represent(members.texts, Stopwatch()), now, Stopwatch())


class Feed:
    def __init__(self, k=None):
        self.texts, self.topics, self.known = Texts(ClusterSettings()), Topics(k), {}

    def step(self, reports, now=0.0, stories=None):
        self.texts.read({each.id: each for each in reports if each.id not in self.known})
        times = [self.known.setdefault(each.id, now) for each in reports]
        keys = [each.id for each in reports]
        numbers = np.unique(stories or range(len(keys)), return_inverse=True)[1].astype(np.int32)
        return step(self.topics, Members(keys, reports, self.texts.review(keys), numbers, times), now)


def titled(reports):
    return [replace(each, title=" ".join(each.text.split()[:6])) for each in reports]


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 10**6))
def test_whatever_comes_and_goes_each_story_has_one_topic_and_each_topic_its_members(seed):
    rng, window = random.Random(seed), []
    feed, waiting = Feed(rng.choice([None, 3])), mixture(seed, port=90, rail=60, storm=10)
    waiting += [Document(f"copy-{i}", text=rng.choice([waiting[0].text, "央行降准", "!"])) for i in range(20)]
    rng.shuffle(waiting)
    for number in range(10):
        count = rng.choice([0, 1, 2, 40])
        window, waiting = [each for each in window if rng.random() > 0.02] + waiting[:count], waiting[count:]
        stories = [rng.randrange(4) if rng.random() < 0.1 else 4 + row for row in range(len(window))]
        result = feed.step(window, number, stories)
        assert len(set(zip(stories, result.ids, strict=True))) == len(set(stories))
        assert {each.id: each.size for each in result.clusters} == Counter(filter(None, result.ids))
        assert np.isfinite(result.points).all()
        topic_ids = dict(zip((each.id for each in window), result.ids, strict=True))
        for cluster in result.clusters:
            assert cluster.keywords
            assert {topic_ids[each] for each in cluster.representatives} == {cluster.id}


@pytest.mark.parametrize("k", [1, 2, 7, 40])
def test_a_given_k_is_kept_where_no_story_forbids_it(k):
    assert len(Feed(k).step(mixture(port=150, rail=100, storm=50)).clusters) == k


def test_a_story_lies_together_on_the_map():
    reports = topic("port", 200) + topic("rail", 200)
    stories = [0 if row in (0, 1, 2, 399) else row for row in range(400)]
    apart, together = (Feed().step(reports, stories=each).points for each in (None, stories))
    assert np.ptp(together[[0, 1, 2, 399]], axis=0).max() < 0.1 * np.ptp(apart[[0, 1, 2, 399]], axis=0).max()


def test_a_carried_vocabulary_counts_as_a_new_one_does():
    texts, watch = review_documents(mixture(port=60, rail=60), ClusterSettings()), Stopwatch()
    first, second = (
        texts._replace(terms=texts.terms[at : at + 100], fullest=np.arange(100)) for at in (0, 3)
    )
    spaces = represent(second, represent(first, None, watch), watch), represent(second, None, watch)
    assert spaces[0].changes == 3
    carried, new = (
        {term: count for term, count in zip(each.ids, each.frequencies, strict=True) if count}
        for each in (space.vocabulary for space in spaces)
    )
    assert carried == new


def test_a_few_documents_join_their_topics_and_move_no_other():
    feed, reports = Feed(), titled(mixture(port=150, rail=150))
    before, after = feed.step(reports[:-4]), feed.step(reports, 1.0)
    assert np.array_equal(after.points[:-4], before.points)
    assert len(set(zip((topic_of(each.id) for each in reports), after.ids, strict=True))) == 2
    labels = [[(each.id, each.headline, each.keywords) for each in w.clusters] for w in (before, after)]
    assert sorted(labels[0]) == sorted(labels[1])


def test_a_takeover_moves_nothing_and_restarts_do_not_put_off_the_next_partition():
    reports, feed, partitions = mixture(port=250, rail=250), Feed(), []
    window = feed.step(reports[:300])
    for end in range(300, 420, 20):
        places = zip(reports, window.ids, window.confidence, window.points.tolist(), strict=False)
        memory, before, feed = feed.topics.memory(), window, Feed()
        feed.topics.restore(memory, [Placement(each.id, "", *at, *xy, None) for each, *at, xy in places])
        window = feed.step(reports[: end + 20])
        partitions.append(not np.array_equal(window.points[:end], before.points))
    assert not partitions[0]
    assert any(partitions)


def test_a_headline_keeps_up_with_its_topic():
    feed, reports = Feed(), titled(mixture(port=200, rail=200))
    for end in range(200, 401, 4):
        window = feed.step(reports[:end], float(end))
    newer = {each.title for each in reports[-150:]}
    assert {each.headline for each in window.clusters} <= newer


def test_a_withdrawn_headline_goes_at_once():
    feed, reports = Feed(), titled(mixture(port=150, rail=150))
    shown = feed.step(reports).clusters[0]
    after = feed.step([each for each in reports if each.id != shown.representatives[0]])
    assert shown.headline not in {each.headline for each in after.clusters}
    assert shown.id in {each.id for each in after.clusters}


def test_a_keyword_goes_with_the_last_document_that_has_it():
    feed, reports = Feed(), mixture(port=150, rail=150)
    secret = [
        replace(each, text=each.text.replace("x b", "x Zebrafish b").replace("x c", "x Zebrafish c"))
        for each in topic("port", 50, seed=1)
    ]
    assert any("Zebrafish" in each.keywords for each in feed.step(reports + secret).clusters)
    assert not any("Zebrafish" in each.keywords for each in feed.step(reports).clusters)


def test_a_surge_ends_in_silence_and_one_more_document_does_not_revive_it():
    feed, reports = Feed(), mixture(port=200, rail=150, storm=15)
    feed.step(reports)
    reports += topic("storm", 40, seed=1)
    window = feed.step(reports, 60.0)
    assert sum(each.surging for each in window.clusters) == 1
    assert window.renew_at == 60 + FRESH_SECONDS
    for more in ([], topic("storm", 1, seed=2)):
        window = feed.step(reports + more, 60.0 + FRESH_SECONDS)
        assert not any(each.surging for each in window.clusters)
        assert window.renew_at is None


@pytest.mark.parametrize("step", [1, 40])
def test_strays_do_not_carry_an_id_to_another_subject(step):
    recall, singer = topic("recall", 60), topic("singer", 60)
    strays = [
        replace(each, text=f"{each.text} {other.text}")
        for each, other in zip(recall, singer[:3], strict=False)
    ]
    stream = recall[3:] + topic("port", 30) + strays + mixture(1, port=110, singer=90)
    feed, subjects = Feed(), set()
    for end in range(100, len(stream), step):
        for cluster in feed.step(stream[end - 100 : end], float(end)).clusters:
            subjects |= {
                (cluster.id, name)
                for name in ("recall", "singer")
                if all(name in word for word in cluster.keywords)
            }
    assert {name for _, name in subjects} == {"recall", "singer"}
    assert len({id_ for id_, _ in subjects}) == len(subjects)


def _without_stop_list(row):
    return codecs.encode(row["text"], "rot13")


def _in_a_template(row):
    return f"In article {row['id']}, user{len(row['text'])} writes: {row['text'][:250]}"


@pytest.mark.parametrize("written", [_without_stop_list, _in_a_template])
def test_words_that_most_documents_have_decide_nothing_and_name_nothing(written):
    rows = [{"id": row["id"], "label": row["label"], "text": written(row)} for row in corpus("en-bbc", 800)]
    window, having = (
        Feed().step(documents(rows)),
        Counter(word for row in rows for word in set(row["text"].split())),
    )
    assert adjusted_mutual_info_score([row["label"] for row in rows], list(map(str, window.ids))) > 0.7
    assert all(having[word] < len(rows) / 2 for cluster in window.clusters for word in cluster.keywords)


def test_meanings_are_carried_and_join_texts_that_share_no_word():
    names = ["port", "rail"] * 90
    reports, topics = [Document(f"{name}-{i}", text=f"{i}word") for i, name in enumerate(names)], Topics(2)
    keys, texts = [each.id for each in reports], review_documents(reports, ClusterSettings())
    meanings = (
        np.eye(8, dtype=np.float32)[[0, 1] * 90] + np.random.default_rng(0).random((180, 8), np.float32) / 9
    )
    terms = [replace(text, meaning=meaning) for text, meaning in zip(texts.terms, meanings, strict=True)]
    for n in (170, 180, 179):
        own = np.arange(n, dtype=np.int32)
        window = step(topics, Members(keys[:n], reports[:n], Reviewed(terms[:n], own), own, [0.0] * n), 0.0)
        assert len(set(zip(names, window.ids, strict=False))) == len(window.clusters) == 2
