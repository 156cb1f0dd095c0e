import json

import click
import pytest
from click.testing import CliRunner

from tests.support.data import data_path
from worker import ClusterSettings, cluster
from worker.cli.options import cluster_options


def _dictionary(path):
    found = []
    command = click.command("any")(cluster_options(lambda clustering: found.extend(clustering.dictionary)))
    CliRunner().invoke(command, ["--dictionary", str(path)], catch_exceptions=False)
    return tuple(found)


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("云计算", "云计算"),
        ("云计算 5", "云计算"),
        ("云计算 5 nz", "云计算"),
        ("云计算 nz", "云计算"),
        ("云计算\t5\tnz", "云计算"),
        ("c++ 3", "c++"),
        ("Orvane Trust认证 2000", "Orvane Trust认证"),
        ("Tessel Foods 3 nt", "Tessel Foods"),
        (" Orvane 15 ", "Orvane 15"),
        ("red card", "red card"),
    ],
)
def test_a_line_is_a_word_with_or_without_jiebas_columns(line, word, tmp_path):
    (tmp_path / "words").write_text(f"{line}\r\n\r\n", encoding="utf-8-sig")
    assert _dictionary(tmp_path / "words") == (word,)


def test_dictionary_words_are_keywords_as_written():
    words = _dictionary(data_path("field/dictionary_words.txt"))
    lines = data_path("field/dictionary_docs.jsonl").read_text(encoding="utf-8").splitlines()
    window = cluster([json.loads(line)["text"] for line in lines], ClusterSettings(dictionary=words))
    assert set(words) <= {word for each in window.clusters for word in each.keywords}
