"""compact.py's changes, as tables.js applies them."""

import random

from msgspec.structs import replace

from tests.support.published import window
from worker.view.assets import _STATIC
from worker.view.compact import changes, tables


def random_window(rng):
    titles = [str(each) for each in rng.sample(range(30), rng.choice([0, 1, 20, 25]))]
    made = window({f"c{rng.randrange(3)}": titles} if titles else {})

    def varied(each):
        fields = {"x": rng.choice([0.0, -3.5, 8.0]), "source": rng.choice([None, "", "0"])}
        return replace(each, title=rng.choice([each.title, ""]), **fields)

    return replace(made, documents=list(map(varied, made.documents)))


def test_any_run_of_changes_rebuilds_each_window_exactly(page):
    rng = random.Random(0)
    windows = [tables(random_window(rng)) for _ in range(200)]
    steps = list(map(changes, [{}, *windows], windows))
    module = (_STATIC / "tables.js").read_text().replace("export ", "")
    replay = "let now = {}; return steps.map((each) => (now = changedTables(now, each)));"
    script = f"(steps) => {{ {module} {replay} }}"
    assert page.evaluate(script, steps) == windows
