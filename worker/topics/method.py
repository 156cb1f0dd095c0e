"""The pipeline's switches. The defaults are the product; others follow the papers, or drop a stage."""

from dataclasses import dataclass
from typing import Literal

from worker.numeric.tsne import Phase
from worker.topics.selection import Measure


@dataclass(frozen=True)
class Method:
    selection: Measure | None = "f"
    keep: float | None = None  # cut to this share of the terms; None weighs them by f instead
    plain_tfidf: bool = False  # the papers' tf·log(n/nᵢ) of whole words
    lsa_share: float = 0.2  # of the similarity between two documents
    space: Literal["map", "lsa", "terms"] = "map"  # where K-means runs
    # Exaggeration stays on to the end, which leaves the clusters round and apart, as K-means needs them.
    phases: tuple[Phase, ...] = (Phase(30, 12.0, 0.5), Phase(90, 2.7, 0.8))
    start: Literal["best", "patent"] = "best"  # "patent" also starts the map at random
    graph: bool = True  # merge and refine clusters along the neighbour graph; without it K must be given


DEFAULT = Method()

_PAPER_KEEPS = 0.1  # the paper does not say how many terms it kept


def _paper(measure: Measure) -> Method:
    return Method(measure, _PAPER_KEEPS, plain_tfidf=True, space="terms", graph=False)


COMPARED = {
    "default": DEFAULT,
    "default without selection": Method(selection=None),
    "default without t-SNE": Method(space="lsa"),
    "paper: term frequency": _paper("tf"),
    "paper: TF-IDF": _paper("tfidf"),
    "paper: entropy": _paper("entropy"),
    "paper: information gain": _paper("ig"),
    "paper: mutual information": _paper("mi"),
    "paper: f": _paper("f"),
    # Its learning rate of 100 is for a gradient with the factor of 4.
    "patent": Method(
        selection=None,
        plain_tfidf=True,
        lsa_share=0.0,
        phases=(Phase(250, 1.0, 0.5, 400.0), Phase(750, 1.0, 0.8, 400.0)),
        start="patent",
        graph=False,
    ),
}
