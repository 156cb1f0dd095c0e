"""Windows that break other tools."""

import random

import opencc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.data import corpus, documents
from tests.support.synthetic import groups, mixture, sample, topic, topic_of
from worker.engine.batch import cluster_documents
from worker.model import Document
from worker.settings import ClusterSettings

either_k = pytest.mark.parametrize("k", [None, 10])


def window_of(items, k=None):
    reports = [
        each if isinstance(each, Document) else Document(str(i), text=each) for i, each in enumerate(items)
    ]
    window = cluster_documents(reports, ClusterSettings(k))
    assert [each.id for each in window.documents] == [each.id for each in reports]
    assert len(window.clusters) <= min(k or len(reports), len({(each.title, each.text) for each in reports}))
    assert all(0 <= each.confidence <= 1 and abs(each.x) + abs(each.y) < 1e4 for each in window.documents)
    assert {each.cluster for each in window.documents} - {None} == {each.id for each in window.clusters}
    for cluster in window.clusters:
        members = {each.id for each in window.documents if each.cluster == cluster.id}
        assert cluster.size == len(members)
        assert cluster.headline.strip()
        assert cluster.keywords
        assert all(len(word.strip()) > 1 for word in cluster.keywords)
        assert len(members & set(cluster.representatives)) == len(cluster.representatives) > 0
    return window


def clusters_in(window):
    return [each.cluster for each in window.documents]


@either_k
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_a_handful_of_documents(count, k):
    assert window_of(topic("port", count), k).metrics.documents == count


@either_k
def test_two_pairs_and_a_stranger(k):
    texts = ["央行宣布降准", "央行降准释放资金", "台风登陆广东", "广东台风预警", "hello"]
    assert groups(window_of(texts, k)) == {frozenset("01"), frozenset("23")}


@either_k
def test_identical_documents_are_one_cluster(k):
    assert clusters_in(window_of(["央行下调存款准备金率"] * 300, k)) == ["c1"] * 300


@pytest.mark.parametrize("k", [None, 4, 10])
def test_a_few_texts_reprinted_many_times(k):
    texts = [row["text"] for row in list({row["label"]: row for row in sample()}.values())[:4]]
    window = window_of(texts * 500, k)
    assert groups(window) == {frozenset(map(str, range(first, 2000, 4))) for first in range(4)}
    assert [each.duplicate_of for each in window.documents[:8]] == [None] * 4 + list("0123")


@either_k
@pytest.mark.parametrize(
    "texts",
    [
        ["the of and", "的 了 我们", "12345", "!!! ???", "😀😀", "😀😀"],
        ["apple", "pear", "台风", "降准"],
        ["copper prices fell", "storm closes roads", "球队夺冠", "央行降准"],
    ],
)
def test_documents_with_nothing_in_common_are_unassigned(texts, k):
    assert set(clusters_in(window_of(texts, k))) == {None}


def test_a_stranger_among_topics_is_unassigned():
    window = window_of([*mixture(port=60, rail=60), "央行降准", "12345"])
    assert clusters_in(window)[-2:] == [None, None]
    assert None not in clusters_in(window)[:-2]


def test_one_story_is_one_cluster():
    assert len(window_of(topic("port", 400)).clusters) == 1


@pytest.mark.parametrize("k", [None, 1])
def test_a_few_reports_that_differ_in_one_word_are_one_topic(k):
    texts = [f"Ferry strike halts harbour crossing {'ab' * n}" for n in range(1, 9)]
    assert clusters_in(window_of(texts, k)) == ["c1"] * 8


def test_one_real_story_is_a_few_clusters():
    rows = corpus("zh-events")
    for event in {row["label"] for row in rows[:10]}:
        assert len(window_of(documents(row for row in rows if row["label"] == event)).clusters) <= 4


def test_unequal_topics_are_found_with_their_own_keywords():
    window = window_of(mixture(port=500, rail=200, storm=60, vote=25))
    assert sorted({topic_of(each) for each in group}.pop() for group in groups(window)) == [
        "port",
        "rail",
        "storm",
        "vote",
    ]
    assert all(len({topic_of(each) for each in group}) == 1 for group in groups(window))
    for cluster in window.clusters:
        assert all(topic_of(cluster.representatives[0]) in word for word in cluster.keywords)


@either_k
def test_order_and_repetition_change_nothing(k):
    reports = documents(sample())
    shuffled = random.Random(0).sample(reports, len(reports))
    assert groups(window_of(reports, k)) == groups(window_of(reports, k)) == groups(window_of(shuffled, k))


def test_traditional_characters_join_the_same_topic_and_keep_their_title():
    reports, convert = documents(sample()), opencc.OpenCC("s2t").convert
    mixed = [
        Document(each.id, convert(each.title), convert(each.text)) if i % 2 else each
        for i, each in enumerate(reports)
    ]
    window = window_of(mixed)
    assert groups(window) == groups(window_of(reports))
    assert [each.title for each in window.documents] == [each.title for each in mixed]


def test_credits_and_footers_are_no_keywords():
    footers = {sample()[0]["label"]: "欢迎订阅青屿晚报客户端获取更多资讯"}
    credit = "海东社岚川3月{}日电（记者甲乙丙）"
    reports = [
        Document(
            row["id"],
            row["title"],
            f"{credit.format(i % 28 + 1)}{row['text']}&nbsp;{footers.get(row['label'], '')}",
        )
        for i, row in enumerate(sample())
    ]
    keywords = {word for cluster in window_of(reports).clusters for word in cluster.keywords}
    assert not keywords & {"海东", "海东社", "记者", "甲乙丙", "nbsp", "订阅", "晚报", "客户端", "资讯"}


def test_clusters_on_near_subjects_have_different_keywords():
    window = window_of(documents(corpus("en-bbc", 1500)), 12)
    keywords = [word for cluster in window.clusters for word in cluster.keywords[:4]]
    assert len(set(keywords)) >= 0.9 * len(keywords)


WORDS = st.sampled_from(["央行", "降准", "台风", "的", "port", "rail", "the", "7", "😀", "<p>", "\n"])


@given(
    st.lists(st.lists(WORDS, max_size=6).map(" ".join), max_size=25),
    st.none() | st.integers(1, 30),
    st.randoms(),
)
def test_any_window_is_well_formed_and_the_same_in_any_order(texts, k, rng):
    reports = [Document(str(i), text=text) for i, text in enumerate(texts)]
    window = window_of(reports, k)
    assert len(set(zip(texts, clusters_in(window), strict=True))) == len(set(texts))
    assert groups(window_of(rng.sample(reports, len(reports)), k)) == groups(window)
