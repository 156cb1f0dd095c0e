"""The scored windows again, with a sentence encoder mixed in."""

from importlib.util import find_spec

from tests.benchmarks.quality import scored_windows
from tests.support.data import ENCODER


def main():
    if find_spec("sentence_transformers"):
        scored_windows(ENCODER)
    else:
        print("Left out: it needs `make bench EXTRAS=encoder`.")
