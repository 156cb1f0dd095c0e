import pytest

from tests.support.reprints import reprint_scores
from worker import cluster
from worker.model import Document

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


def test_a_stock_notice_under_two_titles_is_no_copy():
    notice = "This story is for subscribers only. Please sign in to go on reading, or start a trial."
    titles = ["Port opens a new container terminal", "Storm closes mountain roads overnight"]
    window = cluster(Document(title, title, notice) for title in titles)
    assert [each.duplicate_of for each in window.documents] == [None, None]


@pytest.mark.parametrize("name", ["zh-wire", "zh-sohu"])
def test_edited_copies_of_real_articles_are_found(name):
    assert min(reprint_scores(name)) >= 0.95
