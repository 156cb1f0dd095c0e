"""The two usual ways to find events, on jieba and TF-IDF. Each gives a group number for every text."""

import igraph
import jieba
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

_BLOCK = 1000  # rows of similarities at a time


def _tfidf(texts):
    return TfidfVectorizer(min_df=2, sublinear_tf=True, dtype=np.float32).fit_transform(
        " ".join(jieba.cut(text)) for text in texts
    )


def single_pass(texts, threshold=0.3):
    """Each text joins the group of the closest earlier one, if that is close enough."""
    vectors, groups = _tfidf(texts), np.arange(len(texts))
    for first in range(0, len(texts), _BLOCK):
        cosines = (vectors[first : first + _BLOCK] @ vectors[: first + _BLOCK].T).toarray()
        cosines = np.tril(cosines, first - 1)
        for row, closest in enumerate(cosines.argmax(axis=1)):
            if cosines[row, closest] > threshold:
                groups[first + row] = groups[closest]
    return groups


def louvain(texts, threshold=0.25):
    """Communities of the graph of close pairs, by igraph's compiled Louvain."""
    vectors, edges, weights = _tfidf(texts), [], []
    for first in range(0, len(texts), _BLOCK):
        cosines = (vectors[first : first + _BLOCK] @ vectors[: first + _BLOCK].T).tocoo()
        close = (cosines.data > threshold) & (cosines.col < cosines.row + first)
        edges.append(np.column_stack([cosines.row[close] + first, cosines.col[close]]))
        weights.append(cosines.data[close])
    graph = igraph.Graph(len(texts), np.concatenate(edges))
    return graph.community_multilevel(weights=np.concatenate(weights).tolist()).membership
