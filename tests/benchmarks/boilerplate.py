"""Topics with boilerplate added to every corpus, beside the clean text's. `quality` prints this too."""

import random

from tests.benchmarks.report import print_table
from tests.support.boilerplate import FOOTERS, HEADERS
from tests.support.data import CORPORA, SCORED_WINDOW, ami, corpus, documents
from worker.engine.batch import cluster_documents
from worker.settings import ClusterSettings
from worker.text.characters import normalise


def _soiled(rows, language):
    """The rows with one footer, with one of three, and with a header on half of them."""
    rng, footers, header = random.Random(0), FOOTERS[language], HEADERS[language]
    yield [row | {"text": f"{row['text']}\n{footers[0]}"} for row in rows]
    yield [row | {"text": f"{row['text']} {rng.choice(footers)}"} for row in rows]
    yield [row | {"text": f"{header}\n{row['text']}"} if rng.random() < 0.5 else row for row in rows]


def _added_keywords(window, rows, added):
    """Keywords from the added text. A topic may have such a word by right, if its clean texts use it."""
    texts = {row["id"]: normalise(row.get("title", "") + row["text"]).lower() for row in rows}
    for topic in window.clusters:
        members = [texts[each.id] for each in window.documents if each.cluster == topic.id]
        for word in (normalise(each).lower() for each in topic.keywords):
            if word in added and sum(word in text for text in members) < 0.05 * len(members):
                yield word


def with_boilerplate():
    table = []
    for name in CORPORA:
        rows, language = corpus(name, SCORED_WINDOW), name[:2]
        clean, *soiled = (
            cluster_documents(documents(each), ClusterSettings()) for each in (rows, *_soiled(rows, language))
        )
        additions = (FOOTERS[language][0], " ".join(FOOTERS[language]), HEADERS[language])
        leaked = set()
        for window, added in zip(soiled, map(str.lower, additions), strict=True):
            leaked |= set(_added_keywords(window, rows, added)) - set(_added_keywords(clean, rows, added))
        table.append(
            (name, *(ami(rows, each) for each in (clean, *soiled)), " ".join(sorted(leaked)) or "none")
        )
    print_table(("AMI", "clean", "one footer", "three footers", "header on half", "added keywords"), table)


def main():
    with_boilerplate()
