import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worker.model import Document
from worker.text.plain import KEPT_BYTES, html_text, opening, trimmed


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>央<b>行</b></p><p>A &amp; B&nbsp;C<br>x < y</p>", "央行\nA & B C\nx < y"),
        ("one<!-- note --><script>var a</script><style>p {}</style> two", "one two"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("<html><body>one</body></html><p>two", "one\ntwo"),
        ("<!-- nothing else -->", ""),
        ("<head><title>Site</title></head><svg/><a title='a > b' href=x>link</a>", "link"),
        ("发布<AI发展规划>，下月", "发布<AI发展规划>，下月"),
        ("a&#" + "9" * 5000 + " b", "a b"),
    ],
)
def test_html_becomes_the_text_that_a_reader_sees(html, text):
    assert html_text(html) == text


@pytest.mark.parametrize("depth", [300, 5000])
@pytest.mark.parametrize("tag", ["font", "div"])
def test_unclosed_tags_lose_no_text(tag, depth):
    words = html_text(f"<{tag}>a " * depth + "<script>code</script>end").split()
    assert words == ["a"] * depth + ["end"]


@pytest.mark.parametrize(
    "unit", [" a{}=1", "<b></i>", '<a b="', "<a b='>", "<script ", "<svg", "<!--", "<p ", "</a  ", "= ", "<a"]
)
def test_two_megabytes_of_broken_markup_are_read(unit):
    """In quadratic time, any of these would outlast the limit on a test."""
    broken = "".join(unit.format(i) for i in range(2_000_000 // len(unit)))
    assert opening(f"<p>Copper fell</p><div {broken}").startswith("Copper fell")


@settings(max_examples=25, derandomize=True)
@given(st.lists(st.sampled_from(["央行", "a ", "&amp;lt;", "&lt;p&gt;", "<p>", "<", "&", "\n"]), min_size=1))
def test_a_trimmed_document_is_small_and_reads_as_the_whole(pieces):
    whole = Document("a", "Title", "".join(pieces) * (1 + 2 * KEPT_BYTES // len(pieces)))
    assert opening(trimmed(whole).text) == opening(whole.text)
    assert len(opening(whole.text).encode()) <= KEPT_BYTES
    assert len(trimmed(whole).text) <= 5 * KEPT_BYTES
