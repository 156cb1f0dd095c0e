import base64
import json
import random

import pytest

from tests.support.boilerplate import FOOTERS, HEADERS
from tests.support.data import corpus
from tests.support.synthetic import sample
from worker.model import Document
from worker.settings import ClusterSettings
from worker.text.plain import READ_BYTES
from worker.text.texts import Texts, review_documents

STATEMENT = "港务部门将全力配合调查，尽快查明原因，并且向社会公布结果，绝不隐瞒任何情况。"
ONE_EVENT = [
    "青屿港一艘渡轮今晨与货船相撞后沉没，救援人员已救起三十名乘客，仍有数人失踪。",
    "渡轮在青屿港外沉没，海事局派出救援人员搜寻失踪乘客，货船船长已被带走问话。",
    "青屿港撞船事故中获救的乘客说，货船在浓雾里突然出现，渡轮几分钟内就沉没了。",
    "救援人员在青屿港沉没的渡轮里找到两名失踪乘客，货船仍停在锚地接受检查。",
    "与货船相撞的渡轮已有四十年船龄，青屿港失踪乘客的家属聚集在码头等候救援消息。",
    "青屿港今天封航，救援人员准备打捞沉没的渡轮，货船公司向乘客致歉。",
]


def _made_up(language, count, length=8):
    """Unrelated texts."""
    rng = random.Random(count)
    if language == "zh":
        return ["".join(chr(rng.randrange(0x5000, 0x7000)) for _ in range(2 * length)) for _ in range(count)]
    return [" ".join("".join(rng.choices("bcdfgaeiou", k=6)) for _ in range(length)) for _ in range(count)]


def _reviewed(texts, titles=None):
    titles = titles or [""] * len(texts)
    return review_documents(
        [Document("", *each) for each in zip(titles, texts, strict=True)], ClusterSettings()
    )


def _seen(terms):
    """All that topics, stories and readers get of the texts."""
    return [(each.ids.tolist(), each.counts.tolist(), each.title.rstrip("…")) for each in terms]


def _assert_clean(soiled, clean):
    assert _seen(_reviewed(soiled).terms) == _seen(_reviewed(clean).terms)


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("count", [8, 90])
@pytest.mark.parametrize(
    "form",
    [
        "{text}\n{footer}",
        "{text} {footer}",
        "{header}\n{text}",
        "{header} {text}",
        "{header}\n{text}\n{footer}\n{other}",
        "{text}… [+{number} chars]",
        "{text}\n{footer}\n阅读 {number}",
        "Northwire Daily\n{text}",
    ],
)
def test_what_unrelated_texts_share_is_taken_out(form, count, language):
    clean, (footer, other, _) = _made_up(language, count, 16), FOOTERS[language]
    parts = {"footer": footer, "other": other, "header": HEADERS[language]}
    soiled = [form.format(text=text, number=37 * n, **parts) for n, text in enumerate(clean)]
    found, expected = (_seen(_reviewed(each).terms) for each in (soiled, clean))
    assert [each[:2] for each in found] == [each[:2] for each in expected]
    assert all(text.startswith(each[2]) for text, each in zip(clean, found, strict=True))


def test_a_closing_quotation_mark_stays_with_its_sentence():
    clean = [f"“{text}。”" for text in _made_up("zh", 10)]
    _assert_clean([text + FOOTERS["zh"][0] for text in clean], clean)


def test_each_source_may_have_its_own_footer():
    clean, footers = _made_up("zh", 400), _made_up("zh", 40, 20)
    _assert_clean([f"{text}{footers[n % 40]}。" for n, text in enumerate(clean)], clean)


def test_a_footer_is_found_though_some_of_its_carriers_lose_a_commoner_header():
    clean, header, footer = _made_up("zh", 200), HEADERS["zh"], FOOTERS["zh"][0]
    _assert_clean(
        [f"{header * (n < 141)}\n{text}\n{footer * (n >= 140)}" for n, text in enumerate(clean)], clean
    )


def test_a_footer_on_the_reports_of_two_events_is_found():
    rows = [row for row in sample() if row["label"] in ("dig", "football") and not row["text"].isascii()]
    reviewed = _reviewed([row["text"] + FOOTERS["zh"][0] for row in rows], [row["title"] for row in rows])
    assert not any("版权" in each.text for each in reviewed.terms)


@pytest.mark.parametrize("ending", ["… [+{} chars]", FOOTERS["zh"][0]])
def test_many_reports_of_one_event_lose_their_footer_too(ending):
    rng, names = random.Random(0), _made_up("zh", 12, 1)
    clean = ["，".join(rng.sample(names, 8)) + "。" for _ in range(20)]
    _assert_clean([text + ending.format(n) for n, text in enumerate(clean)], clean)


def test_a_long_menu_does_not_use_up_the_opening():
    clean, menu = _made_up("zh", 30, 100), " ".join(_made_up("zh", READ_BYTES // 10, 2))
    _assert_clean([f"{menu}\n{text}" for text in clean], clean)


def test_a_sites_name_in_titles_gives_no_terms_but_is_shown():
    titles = _made_up("en", 20)
    found = _reviewed([""] * 20, [f"{title} | Tessel Gazette" for title in titles]).terms
    assert [each[:2] for each in _seen(found)] == [
        each[:2] for each in _seen(_reviewed([""] * 20, titles).terms)
    ]
    assert found[0].title.endswith("Gazette")


def test_headlines_over_one_paywall_notice_are_all_that_is_read():
    titles, notice = _made_up("en", 100), " ".join(FOOTERS["en"] * 2)
    reviewed = _reviewed([notice] * 100, titles)
    assert _seen(reviewed.terms) == _seen(_reviewed([""] * 100, titles).terms)
    assert reviewed.fullest.tolist() == list(range(100))


def test_copies_under_two_sources_footers_are_reprints():
    clean = _made_up("en", 40)
    texts = [f"{text}\n{FOOTERS['en'][n % 2]}" for n, text in enumerate([*clean, clean[1]])]
    fullest = _reviewed(texts).fullest
    assert fullest[1] == fullest[40]
    assert len(set(fullest.tolist())) == 40


@pytest.mark.parametrize("others", [0, 100])
@pytest.mark.parametrize("form", ["{0}{1}", "{1}{0}", "{0}发言人说：“{1}”"])
def test_a_statement_in_the_reports_of_one_event_stays(form, others):
    reviewed = _reviewed([form.format(text, STATEMENT) for text in ONE_EVENT] + _made_up("zh", others))
    assert all(STATEMENT in each.text for each in reviewed.terms[:6])


def test_the_captions_of_one_events_pictures_keep_the_sentence_that_tells_it():
    event = "当日，在青屿举行的海湾杯羽毛球赛决赛中，岚江队战胜了北岭队，实现五连冠，这也是该队第十次夺冠。"
    scenes = [
        "岚江队教练在场边观看决赛并且几次起身向主裁判大声申诉",
        "北岭队选手因伤退出后坐在长椅上用毛巾捂着脸落泪",
        "工作人员把海湾杯搬上领奖台并仔细擦拭它的底座",
        "青屿举行盛大巡游欢迎远道而来的各地客人",
        "小球迷挥舞写着五连冠的红色横幅高声呐喊助威",
    ]
    captions = [f"{scene}。{event}" for scene in scenes]
    assert all(event in each.text for each in _reviewed(captions + _made_up("zh", 100)).terms[:5])


def test_characters_of_two_units_do_not_shift_a_cut():
    clean = [f"{text[:5]}{'🌊𠮷' * n}{text[5:]}。" for n, text in enumerate(_made_up("zh", 20))]
    soiled = [f"{HEADERS['zh']}\n{text}{FOOTERS['zh'][0]}" for text in clean]
    assert [each.text.strip("\x02") for each in _reviewed(soiled).terms] == clean


@pytest.mark.parametrize(("title", "joint"), [("Flood report {}", ". "), ("", " ")])
def test_reports_written_to_a_pattern_keep_it(title, joint):
    lead = "Rescue boats evacuated villages along the swollen river near"
    texts = [lead + joint + text for text in _made_up("en", 30)]
    assert all(lead in each.text for each in _reviewed(texts, [title.format(n) for n in range(30)]).terms)


def test_a_quotation_stays_even_in_unrelated_texts():
    reviewed = _reviewed([f"{text}：“{STATEMENT}”" for text in _made_up("zh", 20)])
    assert all(STATEMENT in each.text for each in reviewed.terms)


def test_a_much_reprinted_text_stays_under_many_sign_offs():
    story = "".join(ONE_EVENT)
    reviewed = _reviewed([f"{story}\n{sign_off}" for sign_off in _made_up("zh", 25, 4)])
    assert all(story in each.text for each in reviewed.terms)
    assert len(set(reviewed.fullest.tolist())) == 1


def test_a_text_that_is_nothing_but_boilerplate_keeps_it():
    texts = [f"{text}\n{FOOTERS['zh'][0]}" for text in ["", *_made_up("zh", 20)]]
    assert ["版权" in each.text for each in _reviewed(texts).terms] == [True] + [False] * 20


def _stream(texts, documents, size):
    """One article at a time. Yields each window's terms."""
    for key, text in enumerate(documents):
        texts.read({str(key): Document("", text=text)})
        texts.forget([str(key - size)])
        yield texts.review([str(each) for each in range(max(0, key + 1 - size), key + 1)]).terms


def test_a_footer_that_first_appears_mid_stream_is_taken_out_of_its_earlier_carriers_too():
    clean = _made_up("zh", 70)
    soiled = [f"{text}\n{FOOTERS['zh'][0]}" if n >= 50 and n % 2 else text for n, text in enumerate(clean)]
    windows = list(_stream(Texts(ClusterSettings()), soiled, 100))
    assert _seen(windows[-1]) == _seen(_reviewed(clean).terms)
    assert all(old is new for old, new in zip(windows[49], windows[-1], strict=False))


def test_a_tiny_window_learns_from_texts_that_have_left_it_and_a_restart_forgets_nothing():
    clean, first, second = _made_up("en", 12), Texts(ClusterSettings()), Texts(ClusterSettings())
    soiled = [f"{text}\n{FOOTERS['en'][0]}" for text in clean]
    *_, last = _stream(first, soiled, 2)
    assert _seen(last) == _seen(_reviewed(clean[-2:]).terms)

    second.read({"before": Document("", text=soiled[-2])})
    second.restore(first.memory())
    second.read({"after": Document("", text=soiled[-1])})
    assert _seen(second.review(["before", "after"]).terms) == _seen(last)


def test_the_memory_is_small_however_much_is_learned():
    texts, footers = Texts(ClusterSettings()), _made_up("zh", 80, 100)
    soiled = [f"{text}\n{footers[n % 80]}" for n, text in enumerate(_made_up("zh", 640, 30))]
    texts.read({str(n): Document("", text=text) for n, text in enumerate(soiled)})
    assert 25_000 < len(texts.memory()) < 30_100


def test_the_order_of_a_batch_decides_nothing():
    texts = [row["text"] for row in corpus("zh-portals", 700)]
    forwards, backwards = _reviewed(texts), _reviewed(texts[::-1])
    assert (
        sum("返回搜狐" in each.text for each in forwards.terms)
        < sum("返回搜狐" in each for each in texts) / 20
    )
    assert [each.text for each in forwards.terms] == [each.text for each in backwards.terms][::-1]


def test_the_memory_holds_no_words_that_a_withdrawal_would_leave_behind():
    texts, footer = Texts(ClusterSettings()), FOOTERS["en"][0]
    texts.read({str(n): Document("", text=f"{text}\n{footer}") for n, text in enumerate(_made_up("en", 20))})
    (passage,) = json.loads(texts.memory())["boilerplate"]
    stored = passage.encode() + base64.b64decode(passage)
    assert not any(word.encode() in stored for word in footer.split() if len(word) > 5)
