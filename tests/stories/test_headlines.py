"""Which of a story's titles becomes its headline."""

import pytest
from msgspec.structs import replace

from tests.support.newsroom import Newsroom, reports, strangers


@pytest.mark.parametrize("spoil", ["{}…", "{} 记者 甲乙", "{}（资料图）", "{:.8}", "{}" + " and so on" * 30])
@pytest.mark.parametrize("clean", range(3))
def test_one_that_a_desk_can_print_is_preferred(spoil, clean):
    own = reports("cup", range(3))
    title = own[0].title
    sent = [replace(each, title=title if each is own[clean] else spoil.format(title)) for each in own]
    assert [each.headline for each in Newsroom().publish(sent + strangers(20)).stories] == [title]
