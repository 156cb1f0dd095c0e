"""The clusters of real news, held to the scores that the project promises."""

import json
from statistics import mean

import pytest

from tests.support.data import CORPORA, SCORED_WINDOW, ami, classes, corpus, data_path, documents
from worker.engine.batch import cluster_documents
from worker.settings import ClusterSettings


@pytest.mark.parametrize(("told", "least"), [(False, 0.73), (True, 0.735)])
def test_the_mean_is_high_and_no_window_is_far_below_its_best_peer(told, least):
    peers, scores = json.loads(data_path("corpora/peers.json").read_text()), {}
    for name in CORPORA:
        rows = corpus(name, SCORED_WINDOW)
        scores[name] = ami(
            rows, cluster_documents(documents(rows), ClusterSettings(classes(rows) if told else None))
        )
        rivals = {peer: score for peer, score in peers[name].items() if peer not in ("k", "supervised_svm")}
        assert (
            scores[name]
            >= max(score for peer, score in rivals.items() if peer.endswith("given_k") == told) - 0.03
        ), name
    assert scores["zh-wire"] >= 0.70
    assert mean(scores.values()) >= least
