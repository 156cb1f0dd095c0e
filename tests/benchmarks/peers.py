"""The pipelines that ours is timed against. Loading is left out, and tokenising is left in."""

import logging

import jieba
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from tests.support.data import ENCODER


def texts_of(rows):
    return [f"{row.get('title', '')}\n{row['text']}" for row in rows]


def lsa_vectors(texts, dimensions):
    tfidf = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(
        " ".join(jieba.cut(text)) for text in texts
    )
    return normalize(TruncatedSVD(dimensions, random_state=0).fit_transform(tfidf))


def stock():
    """jieba, TF-IDF, LSA, t-SNE and K-means, as scikit-learn gives them."""
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()

    def run(texts, k):
        points = TSNE(random_state=0).fit_transform(lsa_vectors(texts, 100))
        return KMeans(k, n_init=10, random_state=0).fit_predict(points)

    return run


def bertopic(warm_up_texts):
    """BERTopic's defaults, with its multilingual encoder. A small run first compiles UMAP's kernels."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(ENCODER)

    def run(texts):
        return BERTopic(language="multilingual", embedding_model=encoder).fit_transform(texts)[0]

    run(warm_up_texts)
    return run
