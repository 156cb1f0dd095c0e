import json

from tests.support.programs import wirecluster
from tests.support.synthetic import mixture, topic_of
from worker.evaluation.methods import EXPERIMENTS


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_every_method_is_scored_against_the_labels(tmp_path):
    documents = mixture(port=80, rail=80, storm=80)
    right = write(
        tmp_path / "right.jsonl", ({"text": each.text, "label": topic_of(each.id)} for each in documents)
    )
    scores = [
        json.loads(line) for line in wirecluster("evaluate", right, "--json", check=True).stdout.splitlines()
    ]
    assert [each["method"] for each in scores] == ["default, choosing K", "default", *EXPERIMENTS]
    assert all(
        each["theta"] == each["ami"] == each["ari"] == 1 for each in scores if "default" in each["method"]
    )
    assert all(each["ami"] > 0.3 and each["seconds"] > 0 for each in scores)

    wrong = write(
        tmp_path / "wrong.jsonl", ({"text": each.text, "label": i % 3} for i, each in enumerate(documents))
    )
    table = wirecluster("evaluate", wrong, check=True).stdout
    assert "240 documents, 3 labels" in table
    assert abs(float(next(line for line in table.splitlines() if "patent" in line).split()[3])) < 0.05


def test_stories_are_scored_too(tmp_path):
    texts = [
        "央行宣布下调存款准备金率",
        "央行下调存款准备金率释放资金",
        "台风杜苏芮登陆福建",
        "台风杜苏芮在福建沿海登陆",
    ]
    right, wrong = (
        write(
            tmp_path / f"{labels}.jsonl",
            ({"text": a, "label": b} for a, b in zip(texts, labels, strict=True)),
        )
        for labels in ("aabb", "abab")
    )
    assert (
        json.loads(wirecluster("evaluate", right, "--json", check=True).stdout.splitlines()[0])["stories_f1"]
        == 1
    )
    assert "B-cubed F1 0.500" in wirecluster("evaluate", wrong, check=True).stdout


def test_a_file_too_small_to_cluster_is_still_scored(tmp_path):
    path = write(tmp_path / "a.jsonl", [{"text": "copper", "label": "a"}, {"text": "央行", "label": "b"}])
    assert (
        len(wirecluster("evaluate", path, "--json", check=True).stdout.splitlines()) == len(EXPERIMENTS) + 2
    )


def test_a_file_without_labels_is_refused(tmp_path):
    result = wirecluster("evaluate", write(tmp_path / "a.jsonl", [{"text": "copper"}]))
    assert result.returncode == 3
    assert "has a label field" in result.stderr
