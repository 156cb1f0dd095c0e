import random

import pytest

from tests.support.data import documents
from tests.support.reprints import edited, reprint_scores
from tests.support.synthetic import sample
from worker import cluster
from worker.model import Document
from worker.settings import ClusterSettings
from worker.text.texts import Texts, review_documents

STORY = (
    "青屿港今天启用新的集装箱码头，年吞吐能力提高到420万标准箱。码头建有6个深水泊位，可以停靠目前最大的集装箱船。"
    "港务部门表示，自动化堆场将把船舶平均在港时间缩短三成，铁路专用线也将在年底前接入港区。附近渔民担心航道加深影响渔场，"
    "市政府承诺设立补偿基金，并且每季度公布水质监测结果。航运企业普遍欢迎这项工程，已有多条远洋航线申请挂靠。"
)
EARNINGS = (
    "{0}今天发布第三季度财务报告。报告显示，公司当季实现营业收入{1}亿元，同比增长{2}%；归属于上市公司股东的净利润为{3}亿元。"
    "公司董事会及全体董事保证本报告内容不存在任何虚假记载、误导性陈述或者重大遗漏，并对其内容的真实性、准确性和完整性承担责任。"
    "{0}表示，将继续聚焦主业，加大研发投入，努力以良好的业绩回报广大投资者。"
)
PARAGRAPH = (
    "The hearing in Port Ashby ended on Tuesday after nine days of evidence from pilots and insurers. "
    "{} Lawyers for both sides declined to speak to the reporters who had waited outside since dawn. "
    "A written judgment is expected before the end of the month, according to a clerk of the court."
)
ARTICLE = " ".join(
    f"Witness {name} described the {name} shift at the terminal in detail." for name in "abcdefghijklmnop"
)


def are_copies(one, other, titles=("", "")):
    pair = [Document("", title, text) for title, text in zip(titles, (one, other), strict=True)]
    return len(set(review_documents(pair, ClusterSettings()).fullest.tolist())) == 1


def originals(*texts):
    return [each.duplicate_of for each in cluster(texts).documents]


@pytest.mark.parametrize(
    "copy",
    [
        STORY,
        f"海东社青屿3月9日电（记者甲乙）{STORY}",
        f"【港口快报】{STORY}（完）",
        STORY[:110],
        STORY.replace("码头", "碼頭").replace("启用", "啟用").replace("420", "４２０"),
    ],
)
def test_the_later_of_two_copies_names_the_earlier(copy):
    assert originals(STORY, copy) == originals(copy, STORY) == [None, "0"]


def test_two_companies_earnings_are_not_copies():
    reports = [
        ("岚川电机", 38, 12, 4.1),
        ("北汀食品", 52, 7, 6.3),
        ("澄湾药业", 38, 12, 4.1),
        ("岚川电机", 41, 15, 4.8),
    ]
    assert originals(*(EARNINGS.format(*each) for each in reports)) == [None] * 4


def test_english_earnings_are_not_copies():
    text = (
        "{0} on Tuesday reported third-quarter net income of ${1} million. It had profit of {2} "
        "cents per share. The results beat the forecasts of analysts, whose average estimate was published "
        "before the market opened. {0} expects full-year earnings within the range that it gave in July."
    )
    assert originals(text.format("Harbrook Mills", 12, 31), text.format("Tessel Foods", 48, 77)) == [
        None,
        None,
    ]


@pytest.mark.parametrize("rest", ["", ARTICLE])
@pytest.mark.parametrize("place", ["first", "middle", "last"])
@pytest.mark.parametrize(
    "pair",
    [
        ("The captain was found guilty.", "The captain was found not guilty."),
        ("Guilty, the judge said.", "Not guilty, the judge said."),
        ("Shares closed higher.", "Shares closed lower."),
        ("Rates rose 1.5 percent.", "Rates rose 15 percent."),
        ("The index moved +8 points.", "The index moved −8 points."),
        ("Oil +3%", "Oil -3%"),
        ("The toll has risen to 12", "The toll has risen to 85"),
        ("The toll has risen to 12.", "The toll has risen to 120."),
        ("3 killed as a ferry sinks.", "47 killed as a ferry sinks."),
        ("It cost $5 million.", "It cost £5 million."),
    ],
)
def test_a_changed_word_or_figure_makes_another_text(pair, place, rest):
    form = {"first": "{0} {1}{2}", "middle": "{1}{2}", "last": "{2} {1} {0}"}[place]
    texts = [form.format(each, PARAGRAPH.format(each * (place == "middle")), rest) for each in pair]
    assert not are_copies(*texts)
    assert are_copies(texts[0], f"PORT ASHBY (Northwire) - {texts[0]}")


@pytest.mark.parametrize("place", [0, STORY.index("港务部门"), len(STORY)])
@pytest.mark.parametrize(
    "pair",
    [("费率上调。", "费率下调。"), ("三人死亡。", "九人死亡。"), ("工程通过验收。", "工程未通过验收。")],
)
def test_a_changed_character_makes_another_text(pair, place):
    assert not are_copies(*(STORY[:place] + each + STORY[place:] for each in pair))


def test_an_update_that_changes_the_last_word_and_goes_on_is_no_copy():
    text = PARAGRAPH.format("")
    assert not are_copies(f"{text} The toll is 12.", f"{text} The toll is 85. {text[::-1]}")


def test_a_bare_headline_must_be_the_same():
    assert not are_copies("Oil +3%", "Oil -3%")
    assert are_copies("Oil +3%", "OIL +3%")


@pytest.mark.parametrize("length", [1, 8])
def test_a_stock_notice_under_two_titles_is_no_copy(length):
    notice = (
        "This story is for subscribers only. Please sign in to go on reading, or start a trial. " * length
    )
    assert not are_copies(
        notice, notice, ("Port opens a new container terminal", "Storm closes mountain roads")
    )


def test_a_copy_may_have_another_title():
    assert are_copies(STORY, STORY, ("青屿港启用新码头", "集装箱码头今天开港，渔民担心"))


def test_titles_with_rival_figures_are_not_copies():
    assert not are_copies(STORY, STORY, ("青屿港启用6个泊位", "青屿港启用8个泊位"))


def test_texts_that_only_begin_alike_are_not_copies():
    assert not are_copies(ARTICLE * 3 + PARAGRAPH[:100], ARTICLE * 3 + PARAGRAPH[-100:])


def test_a_form_that_is_learned_as_boilerplate_still_has_figures():
    form = "{}。当日指数报收于{}点，成交金额为{}亿元，以上数据由系统自动生成。"
    rows = [row["text"] for row in sample() if not row["text"].isascii()][:20]
    texts = [form.format(text, 3000 + n, 80 + n) for n, text in enumerate([*rows, rows[0]])]
    reviewed = review_documents([Document("", text=text) for text in texts], ClusterSettings())
    assert "报收" not in reviewed.terms[0].text
    assert reviewed.fullest[0] != reviewed.fullest[-1]


def test_groups_carried_from_window_to_window_are_those_found_afresh():
    rng = random.Random(0)
    sources = [Document("", text=text) for text in (STORY, ARTICLE, PARAGRAPH)] + documents(sample()[:3])
    stream = [edited(each, rng) if rng.random() < 0.5 else each for each in rng.choices(sources, k=80)]
    texts = Texts(ClusterSettings())
    texts.read({str(key): each for key, each in enumerate(stream)})
    for start in range(0, 70, 3):
        keys = [str(key) for key in range(start, start + 10)]
        carried, afresh = (
            texts.review(keys).fullest,
            review_documents(stream[start : start + 10], ClusterSettings()).fullest,
        )
        assert ((carried[:, None] == carried) == (afresh[:, None] == afresh)).all()


@pytest.mark.parametrize("name", ["zh-wire", "zh-sohu", "en-bbc"])
def test_edited_copies_of_real_articles_are_found(name):
    recall, _, precision = reprint_scores(name)
    assert min(recall, precision) >= 0.98


@pytest.mark.parametrize("pair", [("Index ▲ 2%", "Index ▼ 2%"), ("Births fall 5%", "Births fall 5‰")])
def test_an_arrow_or_a_unit_says_as_much_as_a_word(pair):
    assert originals(*pair) == [None, None]
