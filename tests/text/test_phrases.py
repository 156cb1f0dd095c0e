import pytest

from tests.support.boilerplate import FOOTERS
from worker.model import Document
from worker.settings import ClusterSettings
from worker.text.characters import normalise
from worker.text.phrases import whole_phrases
from worker.text.texts import review_documents


def keywords(texts, *words, count=8):
    """What becomes of these words, each of which is a term of some of the texts."""
    read = [review_documents([Document("", text=text)], ClusterSettings()).terms[0] for text in texts]
    places = [
        {normalise(each.spelling(place)).lower(): place for place in range(len(each.ids))} for each in read
    ]
    found = [
        [(each, at[word]) for each, at in zip(read, places, strict=True) if word in at] for word in words
    ]
    assert all(found)
    return whole_phrases(found, count)


@pytest.mark.parametrize(
    ("texts", "word", "phrase"),
    [
        (["台積電宣布擴廠", "外資看好台積電的前景"], "台积", "台積電"),
        (["台中市長盧秀燕視察工地", "盧秀燕回應質疑"], "卢秀燕", "盧秀燕"),
        (["蔣萬安出席會議", "議員質詢蔣萬安"], "万安", "蔣萬安"),
        (["柯文哲涉貪案開庭", "柯文哲今天出庭"], "柯文", "柯文哲"),
        (["立委萬美玲之子道歉"], "美玲", "萬美玲"),
        (["国务卿布林肯访欧", "布林肯表示欢迎"], "林肯", "布林肯"),
        (["波兰因暴雨停课", "昨天波兰因大雪封路", "据说波兰因罢工停航"], "波兰", "波兰"),
        (["特朗普因涉嫌泄密受审", "前总统特朗普因涉嫌欺诈", "传特朗普因涉嫌逃税"], "特朗普", "特朗普"),
        (["主教练李铁受审", "原主教练李铁获刑", "国足主教练李铁道歉"], "李铁", "李铁"),
        (["电动汽车热销", "国产电动汽车降价", "买电动汽车的人多了"], "电动汽车", "电动汽车"),
        (["岛国央行加息", "传岛国央行将降息", "市场看岛国央行的决定"], "央行", "岛国央行"),
        (["诗人托林·瓦塞克获奖", "专访托林·瓦塞克"], "托林", "托林·瓦塞克"),
        (["Mira Tessel Tops Chart", "Fans Cheer Mira Tessel"], "tessel", "Mira Tessel"),
        (["Crowds greeted Mira Tessel outside"], "mira", "Mira Tessel"),
        (
            ["House of Tides returns", "Critics like House Of Tides", "More House of Tides"],
            "tides",
            "House of Tides",
        ),
        (
            ["Jobless claims fall", "New jobless claims rise", "Few jobless claims"],
            "claims",
            "jobless claims",
        ),
        (["Mira Tessel Tops Chart"] * 4, "tessel", "Tessel"),
        (["Copper falls", "Copper rises", "Traders buy copper"], "copper", "copper"),
        (["第5号台风登陆", "今年第5号台风减弱", "防御第5号台风"], "台风", "台风"),
    ],
)
def test_a_word_grows_to_the_phrase_that_its_occurrences_agree_on(texts, word, phrase):
    assert keywords(texts, word) == [phrase]


def test_no_word_is_in_two_keywords():
    texts = ["Mira Tessel tops chart", "Fans cheer Mira Tessel", "Tessel leads chart", "Tessel on tour"]
    assert keywords(texts, "tessel", "chart", "mira") == ["Mira Tessel", "chart"]
    assert keywords(texts, "mira", "tessel", "chart", "tour", count=2) == ["Mira Tessel", "chart"]


def test_a_unit_is_no_keyword():
    assert keywords(["铜矿亏损3亿元，股价和产量都跌"], "亿元", "铜矿", "股价", "产量") == [
        "铜矿",
        "股价",
        "产量",
    ]


def test_a_name_that_was_cut_together_with_today_is_no_keyword():
    found = keywords(["謝賢今出殯，影迷、演員、導演送行"], "谢贤今", "影迷", "演员", "导演")
    assert found == ["影迷", "演員", "導演"]


def test_a_footer_on_the_reports_of_one_event_names_nothing():
    leads = [
        "Ferry sinks in harbour fog",
        "Fog blamed as ferry goes down in harbour",
        "Harbour shut: ferry lost in fog",
    ]
    texts = [f"{lead}\n{FOOTERS['en'][0]}" for lead in leads]
    assert keywords(texts, "redistributed", "syndicate", "ferry", "fog", "harbour") == [
        "ferry",
        "fog",
        "harbour",
    ]
