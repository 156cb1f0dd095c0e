import pytest

from worker.text.markup import html_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>央<b>行</b></p><p>A &amp; B&nbsp;C<br>x < y</p>", "央行\nA & B C\nx < y"),
        ("one<!-- note --><script>var a</script><style>p {}</style> two", "one two"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("<html><body>one</body></html><p>two", "one\ntwo"),
        ("<!-- nothing else -->", ""),
    ],
)
def test_html_becomes_the_text_that_a_reader_sees(html, text):
    assert html_text(html) == text


@pytest.mark.parametrize("depth", [300, 5000])
@pytest.mark.parametrize("tag", ["font", "div"])
def test_unclosed_tags_lose_no_text(tag, depth):
    words = html_text(f"<{tag}>a " * depth + "<script>code</script>end").split()
    assert words == ["a"] * depth + ["end"]
