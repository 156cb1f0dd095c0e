import re
from collections import Counter

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.data import corpus
from tests.support.synthetic import sample
from worker.model import Document
from worker.settings import ClusterSettings
from worker.text.characters import character_table, normalise, units_of
from worker.text.counting import KIND, WORD
from worker.text.lexicon import load_lexicon
from worker.text.plain import READ_BYTES
from worker.text.segment import word_lengths
from worker.text.texts import review_documents

CLEAN = "中国人民银行宣布下调存款准备金率，释放长期资金。GDP增长超过预期。"


def terms(text, title="", **settings):
    return review_documents([Document("a", title, text)], ClusterSettings(**settings)).terms[0]


def words(text, **settings):
    found = terms(text, **settings)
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


def test_closing_credits_that_run_into_one_another_are_all_dropped():
    assert counts(f"{CLEAN * 12}来源：青屿晚报融媒体中心作者：甲乙丙 丁戊己 庚辛壬 子丑寅") == counts(
        CLEAN * 12
    )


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


def test_a_user_dictionary_and_stop_words_apply_to_their_own_feed():
    text = "青屿港务云平台上线试运行"
    assert words(text, dictionary=("青嶼港務雲",), stop_words=("上線",)) == ["青屿港务云", "平台", "试运行"]
    assert "青屿港务云" not in words(text)
    assert "上线" in words(text)


@pytest.mark.parametrize(
    "word", ["*ST岚船", "托林·瓦塞克", "岚芯X-9", "Orvane Trust认证", "乾溪县", "Tessel Foods"]
)
def test_a_dictionary_word_is_kept_whole_and_as_written(word):
    assert words(f"市场关注{word}的前景", dictionary=(word,)) == ["市场", "关注", word, "前景"]


def test_a_dictionary_word_is_not_found_inside_another():
    assert words("scarred cards", dictionary=("red card",)) == ["scarred", "cards"]


def test_words_keep_their_script():
    assert words("颱風登陸，ＧＤＰ下滑") == ["颱風", "登陸", "GDP", "下滑"]


@pytest.mark.parametrize(
    ("taiwan", "mainland"), [("軟體", "软件"), ("川普", "特朗普"), ("人工智慧", "人工智能")]
)
def test_taiwans_word_is_the_mainlands_term(taiwan, mainland):
    assert terms(taiwan).ids[0] == terms(mainland).ids[0]
    assert words(taiwan) == [taiwan]


def test_term_ids_are_those_that_are_stored():
    assert [terms(word).ids[0] for word in ("央行", "Banks")] == [8528099877537633024, 2633986724940842904]


@pytest.mark.parametrize("rows", [sample, lambda: corpus("zh-wire", 60)])
def test_the_words_are_jiebas(rows, tmp_path):
    text, start, ours = normalise("\n".join(row["text"] for row in rows())), 0, []
    lengths = word_lengths(units_of(text), character_table(), load_lexicon(()))
    while start < len(text):
        ours.append(text[start : start + lengths[start]])
        start += lengths[start]
    cutter = jieba.Tokenizer()
    cutter.tmp_dir = tmp_path
    theirs = Counter(word for word in cutter.cut(text) if re.fullmatch(r"[\u4e00-\u9fd5]+", word))
    assert (theirs - Counter(ours)).total() <= 0.002 * theirs.total()


@pytest.mark.parametrize("unit", ["经", "a", "<", "记者", "(", "&#"])
def test_the_work_on_an_endless_run_is_bounded(unit):
    assert len(terms(unit * 2_000_000).words) <= 4 * READ_BYTES + 8


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\n【日期】19960215\n【标题】鐵路恢復通車\n正文", "鐵路恢復通車"),
        ("新华社北京５月２２日电（记者甲乙）央行今天降准", "央行今天降准"),
        ("IT之家 7 月 27 日消息，岚船公司宣布召回两款电动车型。据称", "岚船公司宣布召回两款电动车型"),
        (
            "原标题：铜价再创新高？岚国7月出口透露减产信号岚江晚报8月2日讯（编辑 甲乙）铜市",
            "铜价再创新高？岚国7月出口透露减产信号",
        ),
        ("岚江大桥今天上午正式恢复通车岚江大桥今天上午正式恢复通车 来源", "岚江大桥今天上午正式恢复通车"),
        ("岚江大桥封闭三个月后恢复通车7月26日，市民走上大桥。", "岚江大桥封闭三个月后恢复通车"),
        ("岚江大桥封闭三个月后恢复通车据岚江市政府消息，市民走上大桥。", "岚江大桥封闭三个月后恢复通车"),
        ("岚江大桥封闭三个月后恢复通车据云洲社7月26日电 市民走上大桥。", "岚江大桥封闭三个月后恢复通车"),
        ("岚江银行今天宣布将发行三年期票据", "岚江银行今天宣布将发行三年期票据"),
        ("● 岚江时报特约记者 甲乙丙\n岚江大桥恢复通车", "岚江大桥恢复通车"),
        ("2030年1月2日 08:00\n岚江大桥恢复通车", "岚江大桥恢复通车"),
        (
            "封闭了三个月的岚江大桥今天上午正式恢复通\n车。这座大桥在春季的洪水中受损，此后两岸\n居民只能乘坐渡船往来，每天排队都要两个多\n小时。",
            "封闭了三个月的岚江大桥今天上午正式恢复通车",
        ),
        ("TESSEL, Jan 2 (Reuters) - The bridge has reopened", "The bridge has reopened"),
        ("The bridge " + "has reopened " * 9, "The bridge" + " has reopened" * 5 + "…"),
        ("<p>Copper &amp; tin fall</p><p>More</p>", "Copper & tin fall"),
    ],
)
def test_a_document_without_a_title_shows_its_opening(text, shown):
    assert terms(text).title == shown


def test_a_title_is_shown_as_its_text():
    assert terms("", title="R&amp;D <b>spending</b> rises").title == "R&D spending rises"


@given(
    st.lists(
        st.text(st.characters() | st.sampled_from("央行\x01\x02\n<>&é"), max_size=60), min_size=1, max_size=2
    )
)
def test_any_text_gives_the_same_terms_and_digest_alone_as_in_a_batch(texts):
    batch = review_documents([Document("a", text, text) for text in texts], ClusterSettings()).terms
    for text, found in zip(texts, batch, strict=True):
        alone = terms(text, text)
        assert (found.ids.tolist(), found.digest) == (alone.ids.tolist(), alone.digest)
        assert len(set(found.ids.tolist())) == len(found.ids)
        assert all(found.spelling(place).isalnum() for place in range(len(found.ids)))
