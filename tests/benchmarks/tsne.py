"""t-SNE alone, neighbours included, on 50 LSA dimensions of zh-sohu. The peers are at their defaults.

Each method runs in a process of its own, so that their thread pools never meet.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec

import numpy as np

from tests.benchmarks.report import print_table, timed
from tests.support.data import corpus
from tests.support.maps import exact_affinities, kl_divergence

SIZES = (500, 2300, 17488)


def ours(vectors):
    from tests.support.dense import tsne

    return tsne(vectors)


def scikit_learn(vectors):
    from sklearn.manifold import TSNE

    return TSNE(random_state=0, n_jobs=-1).fit_transform(vectors)


def intelex(vectors):
    from sklearnex.manifold import TSNE

    return TSNE(random_state=0, n_jobs=-1).fit_transform(vectors)


def open_tsne(vectors):
    from openTSNE import TSNE

    return np.array(TSNE(random_state=0, n_jobs=-1).fit(vectors))


def h2pack(vectors):
    from tsne_h2pack import TSNE

    return TSNE(knn_method="exact").fit_transform(vectors.astype(np.float64))


METHODS = {
    "wirecluster": ("worker", ours),
    "scikit-learn-intelex": ("sklearnex", intelex),
    "tsne-h2pack": ("tsne_h2pack", h2pack),
    "openTSNE": ("openTSNE", open_tsne),
    "scikit-learn": ("sklearn", scikit_learn),
}


def _measure(method, inputs):
    """After a first run that loads and compiles: the best of three, or one run if it is long."""
    method(inputs[0])
    results = []
    for vectors in inputs:
        runs = [timed(method, vectors)]
        runs += [timed(method, vectors) for _ in range(2 * (runs[0][0] < 5))]
        results.append(min(runs, key=lambda run: run[0]))
    return results


def main():
    from tests.benchmarks import peers

    peers.stock()
    vectors = peers.lsa_vectors(peers.texts_of(corpus("zh-sohu")), 50).astype(np.float32)
    inputs = [vectors[:size] for size in SIZES]
    targets = [exact_affinities(each) for each in inputs]
    results = {}
    for name, (module, method) in METHODS.items():
        if not find_spec(module):
            print(f"{name} is not installed")
            continue
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                runs = process.submit(_measure, method, inputs).result()
            except (ImportError, OSError) as error:
                print(f"{name} does not load: {error}")
                continue
        results[name] = [
            (seconds, kl_divergence(p, points)) for (seconds, points), p in zip(runs, targets, strict=True)
        ]
    table = [(name, *(f"{seconds:.3f} ({kl:.3f})" for seconds, kl in runs)) for name, runs in results.items()]
    mine = results.pop("wirecluster")
    fastest = [min(column) for column in zip(*results.values(), strict=True)]
    ratios = (
        f"{theirs[0] / own[0]:.1f}x ({own[1] / theirs[1] - 1:+.1%})"
        for own, theirs in zip(mine, fastest, strict=True)
    )
    print_table(
        ("seconds (KL divergence)", *(f"{size:,}" for size in SIZES)),
        [*table, ("against the fastest peer", *ratios)],
    )
