"""Topics with boilerplate added to every corpus, beside the clean text's. `quality` prints this too."""

import random
import re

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


def _keywords(window):
    return {normalise(word).lower() for cluster in window.clusters for word in cluster.keywords}


def _among(word, text):
    return re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text)


def with_boilerplate():
    """An added word counts as a keyword only if it is none for the clean text."""
    table = []
    for name in CORPORA:
        rows, language = corpus(name, SCORED_WINDOW), name[:2]
        clean, *soiled = (
            cluster_documents(documents(each), ClusterSettings()) for each in (rows, *_soiled(rows, language))
        )
        added = " ".join([*FOOTERS[language], HEADERS[language]]).lower()
        leaked = {
            word for window in soiled for word in _keywords(window) - _keywords(clean) if _among(word, added)
        }
        table.append(
            (name, *(ami(rows, each) for each in (clean, *soiled)), " ".join(sorted(leaked)) or "none")
        )
    print_table(("AMI", "clean", "one footer", "three footers", "header on half", "added keywords"), table)


def main():
    with_boilerplate()
