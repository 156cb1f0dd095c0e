"""How many edited copies of real articles are found, and how many of the reprints found are right."""

from tests.benchmarks.report import print_table
from tests.support.reprints import reprint_scores


def main():
    table = (
        (name, *reprint_scores(name)) for name in ("zh-wire", "zh-sohu", "zh-events", "zh-portals", "en-bbc")
    )
    print_table(("edited copies from", "recall", "precision", "with the corpus's own reprints"), table)
