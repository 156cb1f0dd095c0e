from zoneinfo import ZoneInfo

import pytest

from worker.wires.refusal import Refusal
from worker.wires.times import read_embargo, read_published

SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.mark.parametrize(
    "text",
    [
        "2030-01-02T14:30:00+08:00",
        "20300102T143000+0800",
        "2030-01-02 14:30",
        "2030/1/2 14:30",
        "2030.01.02 14:30:00",
        "2030年1月2日 14时30分",
        "2030年01月02日 星期三 下午2:30",
        "2030/1/2 下午 02:30:00",
        "2030-01-02 14:30 GMT+8",
        "Wed, 02 Jan 2030 14:30:00+0800",
        "mer, 02 Jan 2030 14:30:00 +0800 (CST)",
        "January 2, 2030 2:30 PM",
    ],
)
def test_spellings_of_one_time(text):
    assert read_embargo(text, SHANGHAI) == read_published(text, SHANGHAI) == "2030-01-02T14:30:00+08:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2030 08:00", "ambiguous"),
        ("01.02.2030", "ambiguous"),
        ("25/01/30", "ambiguous"),
        ("08:00", "incomplete"),
        ("Friday", "incomplete"),
        ("March 2030", "incomplete"),
        ("2030-01-02 08:00 CST", "time zone"),
        ("2030-13-01", "not a time"),
        ("2030-02-30T08:00:00Z", "not a time"),
        ("2030-01-02+08:00", "not a time"),
        ("until further notice", "not a time"),
        ("2030-01-02 08:00 +9900", "not a time"),
    ],
)
def test_a_doubtful_time_is_never_guessed(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_embargo(text, SHANGHAI)
    assert read_published(text, SHANGHAI) == text


def test_a_day_past_the_twelfth_settles_the_order():
    assert read_embargo("25/01/2030", SHANGHAI) == read_embargo("1/25/2030", SHANGHAI)


def test_without_a_zone():
    with pytest.raises(Refusal, match="--timezone"):
        read_embargo("2030-01-02 08:00", None)
    assert read_published("2030/1/2 8:00", None) == "2030-01-02T08:00:00"


def test_an_hour_that_comes_twice_embargoes_until_the_second():
    assert read_embargo("2030-11-03 01:30", ZoneInfo("America/New_York")) == "2030-11-03T01:30:00-05:00"


@pytest.mark.parametrize("text", ["1705320000", "1705320000000", "45306.5"])
def test_numbers_as_times_of_publication(text):
    assert read_published(text, ZoneInfo("UTC")) == "2024-01-15T12:00:00+00:00"
