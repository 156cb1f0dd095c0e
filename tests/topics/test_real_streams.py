from tests.benchmarks.streams import breaking_story, stream_figures
from tests.support.data import corpus


def test_documents_keep_their_ids_at_no_cost_in_quality():
    figures = stream_figures(corpus("zh-sohu", 6000), afresh_every=3)
    assert figures["keep their cluster id, mean"] >= 0.95
    assert figures["mean AMI"] >= figures["mean AMI, clustering afresh"] - 0.02
    assert figures["provisional clusters confirmed"] >= 0.85


def test_stability_does_not_hide_news():
    gathered, purity, events = breaking_story(corpus("zh-events")[0]["label"], 2400)
    assert min(gathered, purity) >= 0.8
    assert [each.split()[0] for each in events.split(", ")] in (
        ["created", "surging", "closed"],
        ["split", "surging", "closed"],
    )
