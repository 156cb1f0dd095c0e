"""What `evaluate` prints, on zh-wire and as a mean over the seven scored windows."""

from statistics import mean

from tests.benchmarks.report import print_table
from tests.support.data import CORPORA, SCORED_WINDOW, corpus, documents
from worker.evaluation.scores import compare
from worker.settings import ClusterSettings


def main():
    windows = [corpus(name, SCORED_WINDOW) for name in CORPORA]
    results = [
        compare(documents(rows), [row["label"] for row in rows], ClusterSettings()) for rows in windows
    ]
    table = []
    for scores in zip(*map(list, results), strict=True):
        wire = scores[CORPORA.index("zh-wire")]
        means = mean(each.theta for each in scores), mean(each.ami for each in scores)
        table.append((wire.method, wire.theta, wire.ami, wire.ari, wire.seconds, *means))
    print_table(("method", "zh-wire θ", "AMI", "ARI", "seconds", "mean θ", "mean AMI"), table)
