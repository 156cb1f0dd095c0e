import pytest

import worker
from tests.support.data import ENCODER

EVENTS = {
    "quake": [
        "智利北部发生7.2级地震，沿海发布海啸预警，数千居民撤离",
        "智利北部7.2级强震引发海啸预警，沿海居民连夜撤离",
        "A magnitude 7.2 earthquake hit northern Chile, and thousands left the coast after a tsunami warning",
        "Tsunami warning empties northern Chile's coast after a 7.2 earthquake",
    ],
    "rates": [
        "挪威央行宣布加息二十五个基点，以遏制通货膨胀",
        "Norway's central bank raised interest rates by a quarter point to curb inflation",
    ],
    "ferry": [
        "一艘渡轮在希腊近海起火，三百名乘客获救",
        "Three hundred passengers were rescued from a burning ferry off Greece",
    ],
    "other quake": ["土耳其东部发生轻微地震，没有人员伤亡"],
    "other rates": ["Brazil cuts its interest rate as the economy slows"],
    "other ferry": ["A new ferry route opens between two Scottish islands"],
}


def test_reports_of_one_event_in_two_languages_are_one_story():
    pytest.importorskip("sentence_transformers", reason="needs the encoder extra")
    documents = [
        {"id": f"{event}{n}", "text": text} for event, texts in EVENTS.items() for n, text in enumerate(texts)
    ]
    found = {}
    for each in worker.cluster(documents, worker.ClusterSettings(encoder=ENCODER)).documents:
        found.setdefault(each.story, []).append(each.id[:-1])
    assert list(found.values()) == [[event] * len(texts) for event, texts in EVENTS.items()]
