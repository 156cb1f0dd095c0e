"""The scored windows of topics and of stories again, with a sentence encoder mixed in."""

from importlib.util import find_spec

from tests.benchmarks.quality import scored_windows
from tests.benchmarks.stories import with_encoder
from tests.support.data import ENCODER


def main():
    if find_spec("sentence_transformers"):
        scored_windows(ENCODER)
        with_encoder(ENCODER)
    else:
        print("Left out: it needs `make bench EXTRAS=encoder`.")
