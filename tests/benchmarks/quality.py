"""AMI on each corpus's scored window beside the peers', and on other windows cut from the same corpora."""

import json
from statistics import mean

from tests.benchmarks.boilerplate import with_boilerplate
from tests.benchmarks.report import print_table
from tests.support.data import CORPORA, SCORED_WINDOW, ami, classes, corpus, data_path, documents
from worker.engine.batch import cluster_documents
from worker.settings import ClusterSettings

_SHORT = {"zh": 80, "en": 200}  # characters: about two sentences


def _scores(rows, encoder=None):
    """Through the whole engine. Unassigned documents count as one cluster."""
    auto, told = (
        cluster_documents(documents(rows), ClusterSettings(k, encoder=encoder)) for k in (None, classes(rows))
    )
    return len(auto.clusters), ami(rows, auto), ami(rows, told)


def scored_windows(encoder=None):
    peers = json.loads(data_path("corpora/peers.json").read_text())
    table = []
    for name in CORPORA:
        rows, theirs = corpus(name, SCORED_WINDOW), peers[name]
        found, auto, told = _scores(rows, encoder)
        best_auto = max(theirs[each] for each in ("bertopic", "bertopic_outliers_reassigned", "topeax"))
        best_told = max(score for each, score in theirs.items() if each.endswith("given_k"))
        table.append((name, classes(rows), found, auto, theirs["bertopic"], best_auto, told, best_told))
    table.append(("mean", "", "", *(mean(column) for column in list(zip(*table, strict=True))[3:])))
    print_table(
        ("window", "classes", "found", "automatic K", "BERTopic", "best peer", "told K", "best peer"), table
    )


def _other_windows(name):
    rows = corpus(name)
    later = rows[SCORED_WINDOW : 2 * SCORED_WINDOW]
    yield [later] if len(later) == SCORED_WINDOW else []
    for size in (500, 100):
        yield [rows[len(rows) - end - size : len(rows) - end] for end in range(0, 4 * size, size)]
    cut = [row | {"text": row["text"][: _SHORT[name[:2]]]} for row in rows[-SCORED_WINDOW:]]
    yield [cut] if cut != rows[-SCORED_WINDOW:] else []


def _cell(windows):
    scores = [_scores(rows) for rows in windows]
    return " / ".join(f"{mean(each[mode] for each in scores):.2f}" for mode in (1, 2)) if scores else "–"


def main():
    scored_windows()
    with_boilerplate()
    print("Automatic K / told K. Small windows are the mean of the corpus's last four.\n")
    table = ((name, *map(_cell, _other_windows(name))) for name in CORPORA)
    print_table(("corpus", "the next 2,300", "500", "100", "cut to two sentences"), table)
