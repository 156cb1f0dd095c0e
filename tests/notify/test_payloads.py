import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.errors import SettingsError
from worker.notify.payloads import Notice, payload
from worker.notify.webhook import NotDelivered, Webhook

NOTICE = Notice("n1", "match", "news", "a1", "R&D <!channel> @all", source="云洲", matched=["R&D"])
TEXT = "Watchlist (R&D): R&D ＜!channel＞ ＠all\n云洲\nwirecluster, feed news, notice n1"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (
            "https://hooks.slack.com/services/x",
            {"text": TEXT.replace("&", "&amp;"), "mrkdwn": False, "unfurl_links": False},
        ),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/x", {"msg_type": "text", "content": {"text": TEXT}}),
        ("https://oapi.dingtalk.com/robot/send", {"msgtype": "text", "text": {"content": TEXT}}),
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send", {"msgtype": "text", "text": {"content": TEXT}}),
    ],
)
def test_the_host_chooses_the_shape(url, expected):
    assert payload(NOTICE, Webhook(url).shape) == expected  # nothing is sent


WORDS = st.lists(st.sampled_from([*"<>@[]*`~\n\u2028\x1b\u202e ", "𠮷" * 150, "at"])).map("".join)


@given(WORDS, WORDS, WORDS, st.sampled_from(["breaking", "match", "withdrawn"]))
def test_no_senders_text_is_markup_or_a_line_of_its_own_or_too_long(title, source, path, kind):
    link = f"https://example.org/{path}"
    notice = Notice("n1", kind, "news", title, title, None, source, link, "s1", 9, matched=[source])
    text = payload(notice, "wecom")["text"]["content"]
    assert not set(text) & set("<>@[]*`\u2028\x1b\u202e")
    assert text.count("\n") <= 3 and len(text.encode()) <= 2048


@pytest.mark.parametrize(
    ("shape", "reply"), [("feishu", b'{"code": 11232}'), ("wecom", b'{"errcode": 45009}')]
)
def test_an_error_code_under_http_200_is_no_delivery(receiver, shape, reply):
    receiver.answers = [(200, reply), (200, b'{"code": 0, "errcode": 0}')]
    webhook = Webhook(receiver.url, shape)
    with pytest.raises(NotDelivered, match="error code"):
        webhook.post(NOTICE)
    webhook.post(NOTICE)


def test_a_redirect_is_not_followed(receiver):
    receiver.answers = [(307, b"")]
    with pytest.raises(NotDelivered, match="307"):
        Webhook(receiver.url).post(NOTICE)
    assert len(receiver.tried) == 1


@pytest.mark.parametrize("url", ["", "s3cret", "ftp://s3cret/", "http://a:s3cret/"])
def test_a_wrong_url_is_refused_without_being_shown(url):
    with pytest.raises(SettingsError) as refusal:
        Webhook(url)
    assert "s3cret" not in str(refusal.value)
