import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.data import corpus
from tests.support.synthetic import sample
from worker.model import Document
from worker.settings import ClusterSettings
from worker.text.analyser import Analyser
from worker.text.counting import KIND, WORD
from worker.text.normalise import READ_BYTES, normalise
from worker.text.segment import segmenter

ANALYSER = Analyser(ClusterSettings())
CLEAN = "中国人民银行宣布下调存款准备金率，释放长期资金。GDP增长超过预期。"


def terms(text, title="", analyser=ANALYSER):
    return analyser.analyse([Document("a", title, text)])[0]


def words(text, analyser=ANALYSER):
    found = terms(text, analyser=analyser)
    return [found.spelling(place) for place, term in enumerate(found.ids) if term & KIND == WORD]


def counts(text, title=""):
    found = terms(text, title)
    return dict(zip(found.ids.tolist(), found.counts.tolist(), strict=True))


@pytest.mark.parametrize(
    "messy",
    [
        "中國人民銀行宣布下調存款準備金率，釋放長期資金。GDP增長超過預期。",
        CLEAN.replace("GDP", "ＧＤＰ"),
        CLEAN.replace("GDP", "gdp"),
        CLEAN.replace("银行", "银\n行").replace("资金", "资\r\n金"),
        CLEAN.replace("银行", "银\u200b行"),
        f"&nbsp;&nbsp{CLEAN}&nbsp",
        f"<style>p {{color: red}}</style><p>{CLEAN.replace('宣布', '<b>宣</b>布')}</p><script>go()</script>",
        f"新华社北京５月２２日电（记者甲乙、丙丁）{CLEAN}",
        f"本报讯 记者甲乙丙报道：{CLEAN}\n责任编辑：丁戊",
        f"〔記者甲乙丙／青嶼報導〕{CLEAN}（来源：青屿晚报）",
        f"【日期】19960215\n【作者】甲乙/丙丁\n{CLEAN}",
        f"{CLEAN}\ud800",
    ],
)
def test_messy_chinese_has_the_terms_of_the_clean_text(messy):
    assert counts(messy) == counts(CLEAN)


@pytest.mark.parametrize(
    "messy",
    [
        "PORT ASHBY, March 3 (Northwire) - {}",
        "By Staff Writer\nPORT ASHBY (NW) — {}",
        "PORT ASHBY -- {}",
        "{} https://example.org/metals/copper?page=2",
        "{} (Reporting by the metals desk; Editing by the night desk)",
    ],
)
def test_english_credits_are_dropped(messy):
    clean = "Copper prices fell sharply as smelters cut output."
    assert counts(messy.format(clean)) == counts(clean)


def test_a_dateline_leaves_the_line_above_it_alone():
    assert words("蛇口工业区举办图片展览\n新华社香港5月11日电招商局") == words(
        "蛇口工业区举办图片展览。招商局"
    )


def test_a_date_before_a_word_like_television_is_no_dateline():
    assert {"电视剧", "宣布"} <= set(words("剧组宣布5月1日电视剧开播"))


def test_a_comparison_is_no_tag():
    assert words("profit <loss and debt> assets") == ["profit", "loss", "debt", "assets"]


def test_both_languages_in_one_document():
    assert words("苹果发布iPhone新品, café owners said") == [
        "苹果",
        "发布",
        "iPhone",
        "新品",
        "café",
        "owners",
    ]


def test_plurals_are_their_singulars():
    def ids(text):
        return {term for term in counts(text) if term & KIND == WORD}

    assert ids("companies banks") == ids("company bank") != ids("company banker")


def test_stop_words_digits_and_symbols_give_no_terms():
    assert counts("the of 的 我们 2024 3.5% ... 😀") == {}


def test_a_title_counts_double():
    assert set(counts("", title="copper").values()) == {2.0}


@pytest.mark.parametrize("name", ["rjieba", "jieba"])
def test_a_user_dictionary_and_stop_words_apply_to_their_own_analyser(name):
    text = "青屿港务云平台上线试运行"
    custom = Analyser(ClusterSettings(segmenter=name, dictionary=("青嶼港務雲",), stop_words=("上線",)))
    assert words(text, custom) == ["青屿港务云", "平台", "试运行"]
    assert "青屿港务云" not in words(text)
    assert "上线" in words(text)


def _chinese_words(name, rows):
    cut = segmenter(name, ())
    return [
        [word for word in cut(normalise(row["text"])) if re.fullmatch(r"[\u4e00-\u9fd5]+", word)]
        for row in rows
    ]


def test_the_two_segmenters_give_the_same_words():
    assert _chinese_words("rjieba", sample()) == _chinese_words("jieba", sample())


def test_the_two_segmenters_give_the_same_words_on_real_wires():
    rows = corpus("zh-wire", 200)
    assert _chinese_words("rjieba", rows) == _chinese_words("jieba", rows)


@pytest.mark.parametrize("unit", ["经", "a", "<", "记者", "(", "&#"])
def test_the_work_on_an_endless_run_is_bounded(unit):
    assert len(terms(unit * 2_000_000).words) <= 4 * READ_BYTES + 8


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\n【日期】19960215\n【标题】鐵路恢復通車\n正文", "鐵路恢復通車"),
        ("新华社北京５月２２日电（记者甲乙）央行今天降准", "央行今天降准"),
        ("<p>Copper &amp; tin fall</p><p>More</p>", "Copper & tin fall"),
    ],
)
def test_a_document_without_a_title_shows_its_opening(text, shown):
    assert terms(text).title == shown


@given(
    st.lists(
        st.text(st.characters() | st.sampled_from("央行\x01\x02\n<>&é"), max_size=60), min_size=1, max_size=5
    )
)
def test_any_text_gives_the_same_terms_alone_as_in_a_batch(texts):
    batch = ANALYSER.analyse([Document("a", text, text) for text in texts])
    for text, found in zip(texts, batch, strict=True):
        assert found.ids.tolist() == terms(text, text).ids.tolist()
        assert len(set(found.ids.tolist())) == len(found.ids)
        assert all(found.spelling(place).isalnum() for place in range(len(found.ids)))
