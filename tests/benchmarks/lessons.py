"""What the stories' judge is fitted to: labelled corpora in many guises, general wires and invented events.

The guises vary a corpus's length of text, times, size of events and number of lookalikes one against another,
so that the fit learns what each of those does, and not which corpus has it.
"""

import functools
import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from tests.support.data import STORY_CORPORA, STORY_WINDOW, WIRES, documents, in_time_order, labelled_wire
from tests.support.newsroom import at, words
from worker.settings import ClusterSettings
from worker.stories.news_time import DAY, published_time
from worker.stories.sketches import BUCKET_SHIFT, FULL_WEIGHT, TERMS, Rarity, Sketches
from worker.text.texts import review_documents

# Rows drawn from years of a portal's sections share a subject with many others, and an event with few.
_SECTIONS = ("zh-headlines", "zh-sohu", "en-bbc")
_SHARES = dict.fromkeys(STORY_CORPORA, 1.0) | dict.fromkeys(WIRES, 0.5) | dict.fromkeys(_SECTIONS, 0.07)
_SHARES["invented"] = 0.15

# Each is: the part of a text that is kept, the events that are, whether they are thinned, and the days over
# which an undated corpus's events are spread. With 0 days a dated corpus loses its times too.
_GUISES = (
    ("headline", "all", False, None),
    ("lead", "all", False, 10),
    ("untitled", "all", True, 0),
    ("whole", "all", True, 10),
    ("whole", "some", False, 0),
    ("headline", "some", True, 200),
    ("lead", "some", False, 10),
    ("whole", "some", True, 0),
    ("whole", "alike", False, 0),
    ("untitled", "alike", True, 200),
    ("headline", "alike", False, 10),
    ("lead", "alike", True, 0),
)


class Lesson(NamedTuple):
    corpus: str
    sketches: Sketches
    days: np.ndarray
    events: np.ndarray  # -1 for a document without a label
    weight: float


class _News(NamedTuple):
    texts: list
    days: np.ndarray
    events: np.ndarray

    def rows(self, rows):
        return _News([self.texts[row] for row in rows], self.days[rows], self.events[rows])

    def undated(self):
        return self._replace(days=self.days * np.nan)


def _news(rows):
    labels = np.array([str(row.get("label", "")) for row in rows])
    return _News(
        list(review_documents(documents(rows), ClusterSettings()).terms),
        np.array([published_time(row.get("published"), 1e10) or np.nan for row in rows]) / DAY,
        np.where(labels == "", -1, np.unique(labels, return_inverse=True)[1]),
    )


@functools.cache
def _read(name, part="whole"):
    rows = labelled_wire(name) if name in WIRES else in_time_order(name)[: 2 * STORY_WINDOW]
    if part == "untitled":
        return _news([row | {"title": ""} for row in rows])
    headline, lead = (40, 100) if name.startswith("zh") else (100, 300)
    most = {"whole": None, "lead": lead, "headline": 0 if rows[0].get("title") else headline}[part]
    return _news([row | {"text": row.get("text", "")[:most]} for row in rows])


def _sketched(texts):
    rarity = Rarity()
    rarity.count(texts)
    return rarity.sketch(texts)


def _alike(news, rng):
    """The events that are most like a random one, with a third of the documents: a specialist's feed."""
    terms = _sketched(news.texts).terms.ravel()
    sums = normalize(
        csr_array((1.0 * (terms & FULL_WEIGHT), (news.events.repeat(TERMS), terms >> BUCKET_SHIFT)))
    )
    cosines, sizes, chosen = (sums @ sums.T).toarray(), np.bincount(news.events), []
    scores = cosines[rng.choice(news.events)].copy()
    while 3 * sizes[chosen].sum() < len(news.events):
        scores[chosen] = -np.inf
        chosen.append(scores.argmax())
        scores += cosines[chosen[-1]]
    return chosen


def _disguised(name, guise, rng):
    part, which, thinned, span = guise
    news = _read(name, part)
    count = news.events.max() + 1
    if which != "all":
        chosen = _alike(news, rng) if which == "alike" else rng.permutation(count)[: count // 3]
        news = news.rows(np.flatnonzero(np.isin(news.events, chosen)))
    if thinned:  # to sizes as on a general wire: most events are one report, and a few are large
        room, kept = 1 + (3 * rng.pareto(1.1, count)).astype(int), []
        for row in rng.permutation(len(news.events)):
            room[news.events[row]] -= 1
            kept += [row] * int(room[news.events[row]] >= 0)
        news = news.rows(sorted(kept))
    news = news.rows(np.arange(len(news.events))[-STORY_WINDOW:])
    if span == 0:
        return news.undated()
    return _dated(news, span, rng) if span and np.isnan(news.days).all() else news


def _dated(news, span, rng):
    """With invented times: each event starts at random, and its reports follow within hours or days."""
    count = news.events.max() + 1
    starts, paces = rng.uniform(0, span, count), rng.lognormal(-0.5, 1, count)
    days = starts[news.events] + rng.exponential(paces[news.events])
    return news._replace(days=days).rows(np.argsort(days))


def _reprinted(news, rng):
    count = len(news.events)
    copies = (rng.random(count) < 0.25) * rng.geometric(0.6, count)
    return news.rows(np.arange(count).repeat(1 + copies)[:STORY_WINDOW])


def _among_wire(name, wire):
    """Each labelled document is followed by four of a general wire, which take its time."""
    rows, others = [], iter(in_time_order(wire))
    for row in in_time_order(name)[:STORY_WINDOW]:
        rows += [row, *(next(others) | {"published": row["published"]} for _ in range(4))]
    return _news(rows)


def _breaking(name, wire, rng):
    """A labelled wire on which some of a corpus's largest events break."""
    news, others = _read(name), _read(wire)
    events = rng.choice(np.argsort(-np.bincount(news.events), kind="stable")[:25], 6, replace=False)
    news = news.rows([row for event in events for row in np.flatnonzero(news.events == event)[:80]])
    days = np.concatenate([others.days, rng.choice(others.days, len(news.days))])
    events = np.concatenate([others.events, others.events.max() + 1 + news.events])
    return _News(others.texts + news.texts, days, events).rows(np.argsort(days, kind="stable"))


def _invented(rng):
    """Events whose reports are all about equally alike, which no corpus has, among up to 300 lone ones."""
    rows, pool, names = [], int(rng.integers(12, 40)), int(rng.integers(0, 4))
    taken, own, common = int(pool * rng.uniform(0.4, 0.8)), int(rng.integers(0, 20)), words("common", 60)
    sizes = [*rng.choice([3, 8, 20, 40, 90], rng.integers(1, 5)), *[1] * rng.choice([0, 30, 300])]
    for event, size in enumerate(sizes):
        shared = words(event, names + pool)
        for _ in range(size):
            text = [*map(str.capitalize, shared[:names]), *rng.choice(shared[names:], taken, replace=False)]
            text = rng.permutation([*text, *words(rng.random(), own), *rng.choice(common, own // 3)])
            rows.append(
                {"id": str(len(rows)), "text": " ".join(text), "label": event, "published": at(-rng.random())}
            )
    return _news(rows)


def _all_news(rng):
    """Yields each lesson's corpus, its news, and its weight within that corpus."""
    for name in STORY_CORPORA:
        whole = _read(name)
        window = whole.rows(np.arange(len(whole.events))[:STORY_WINDOW])
        yield name, window, 5
        yield name, _dated(window, 200, rng) if np.isnan(window.days).all() else window.undated(), 1
        yield name, _reprinted(window, rng), 2
        for guise in _GUISES:
            yield name, _disguised(name, guise, rng), 1
        yield name, window.rows(np.arange(30)).undated(), 0.3
        for event in np.argsort(-np.bincount(whole.events), kind="stable")[:2]:
            yield name, whole.rows(np.flatnonzero(whole.events == event)[:60]).undated(), 0.1
    # The labelled corpora have little but events. A general wire also has themes, whose reports read alike.
    for name in WIRES:
        wire, labels = _read(name), {row["id"]: row["label"] for row in labelled_wire(name)}
        yield from ((name, each, 1) for each in (wire, wire.undated(), _read(name, "headline")))
        yield from ((name, each, 1) for each in (_reprinted(wire, rng), wire.rows(np.arange(300))))
        yield name, _news([row | {"label": labels.get(row["id"], "")} for row in in_time_order(name)]), 3
    yield "zh-timelines", _among_wire("zh-timelines", "zh-portals"), 4
    for name, wire in itertools.product(("zh-timelines", "en-stories"), WIRES):
        yield from (
            (name, each, 1) for each in (_breaking(name, wire, rng), _breaking(name, wire, rng).undated())
        )
    for name in _SECTIONS:
        news = _news([row | {"label": row["id"]} for row in in_time_order(name)[:STORY_WINDOW]])
        yield name, news.rows(np.arange(1000)), 1
        yield name, news._replace(days=np.linspace(0, 3, STORY_WINDOW)), 2  # as if they were three days' wire
    for _ in range(15):
        yield from (("invented", each, 1) for each in (_invented(rng), _invented(rng).undated()))


def lessons():
    made, totals = list(_all_news(np.random.default_rng(0))), Counter()
    for name, _, weight in made:
        totals[name] += weight
    return [
        Lesson(name, _sketched(news.texts), news.days, news.events, _SHARES[name] * weight / totals[name])
        for name, news, weight in made
    ]
