from tests.benchmarks.streams import day_of, new_subject, one_at_a_time, stream_figures
from tests.support.data import corpus, in_time_order


def test_documents_keep_their_ids_at_no_cost_in_quality():
    figures = stream_figures(corpus("zh-sohu", 6000), afresh_every=3)
    assert figures["keep their cluster id, mean"] >= 0.95
    assert figures["mean AMI"] >= figures["mean AMI, clustering afresh"] - 0.02
    assert figures["AMI after a takeover"] >= figures["the same windows, afresh"] - 0.02
    assert figures["provisional clusters confirmed"] >= 0.85


def test_stability_does_not_hide_news():
    gathered, purity, events = new_subject(corpus("zh-events")[0]["label"], 2400)
    assert min(gathered, purity) >= 0.8
    assert [each.split()[0] for each in events.split(", ")] in (
        ["created", "surging", "closed"],
        ["split", "surging", "closed"],
    )


def test_one_article_a_window_does_not_flap():
    rows = in_time_order("zhtw-leads")
    figures = one_at_a_time(rows, *day_of(rows, "07-20"))
    assert figures["splits and merges"] <= 5
    assert figures["most changes of one headline"] <= 3
