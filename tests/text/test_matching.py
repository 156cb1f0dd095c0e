import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.errors import SettingsError
from worker.text.matching import Query, fold


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("赖清德", "賴清德今出訪"),
        ("章瑩穎", "章莹颖案开庭"),
        ("臺灣", "台湾地震"),
        ("乾隆", "乾隆年間的瓷器"),
        ("看着", "看著他走"),
        ("奥巴马 新西兰", "歐巴馬訪紐西蘭"),
        ("特朗普关税", "川普關稅上路"),
        ("輝達", "英伟达财报"),
        ("義大利 軟體", "意大利软件公司倒闭"),
        ("泰勒斯威夫特", "泰勒·斯威夫特开唱"),
        ("电影封神", "電影《封神》上映"),
        ("ai", "生成式ＡＩ來了"),
        ("Beyonce", "BEYONCÉ tours"),
        ("Beyoncé", "Beyonce\u0301 tours"),
        ("O'Brien", "O’Brien quits"),
        ("obrien", "O'Brien quits"),
        ("elysee", "À l’Élysée"),
        ("lodz strasse", "Łódź renames a Straße"),
        ('"swift" tay', "Taylor Swift sings"),
        ("c++", "C++ turns forty"),
    ],
)
def test_a_title_matches_however_it_is_spelt(words, title):
    assert Query(words).matches(title)


@pytest.mark.parametrize(
    ("words", "title"),
    [("AI", "Taiwan said no"), ("央行 降息", "央行降准"), ("a.c", "abc"), ("", "anything"), ("“”", "“x”")],
)
def test_other_titles_do_not(words, title):
    assert not Query(words).matches(title)


def test_a_watchlist_takes_whole_words():
    assert Query("AI").matches("Air strike")
    assert not Query("AI", whole=True).matches("Air strike")
    assert Query("Swift", whole=True).matches("Swift's tour")


def test_a_very_long_query_is_refused():
    with pytest.raises(SettingsError, match="500 characters"):
        Query("a " * 300)


def test_folding_twice_changes_nothing():
    once = fold("".join(map(chr, range(0x10000))))
    assert fold(once) == once
    assert "\n" not in once


@given(st.lists(st.text("ab 國国'\n", max_size=6), max_size=8), st.text("ab 国", max_size=4))
def test_many_titles_at_once_match_as_each_alone(titles, words):
    query = Query(words)
    assert query.lines("\n".join(map(fold, titles))) == {n for n, t in enumerate(titles) if query.matches(t)}


def test_it_loads_no_numerical_library():
    code = "import sys, worker.text.matching as m; m.Query('台灣'); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
