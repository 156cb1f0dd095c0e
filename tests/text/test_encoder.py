import sys

import pytest

from tests.support.data import ENCODER
from tests.support.synthetic import groups, topic_of
from worker.engine.batch import cluster_documents
from worker.engine.engine import Engine
from worker.engine.protocol import Received
from worker.errors import SettingsError
from worker.model import Document
from worker.settings import ClusterSettings
from worker.text import analyser
from worker.text.texts import review_documents

REPORTS = {
    "quake": [
        "山区发生强烈地震，多处房屋倒塌，救援队连夜搜救被困居民",
        "地震造成道路中断，余震不断，灾区急需帐篷和饮用水",
        "救援人员从地震废墟中救出十二名幸存者",
        "强震过后数千灾民住进临时帐篷，搜救仍在继续",
        "A strong earthquake flattened homes in the mountains, and rescuers searched all night",
        "Aftershocks hamper rescue teams as earthquake survivors wait for tents and water",
        "Twelve people were pulled alive from the rubble after the earthquake",
    ],
    "rates": [
        "央行宣布加息二十五个基点，以遏制通货膨胀",
        "通胀居高不下，央行年内第三次上调基准利率",
        "央行加息后，商业银行上调房贷利率",
        "经济学家预计央行将继续加息以稳定物价",
        "The central bank raised interest rates by a quarter point to curb inflation",
        "Lenders lift mortgage rates after the central bank's third rise this year",
        "Economists expect more interest rate rises while inflation stays high",
    ],
    "final": [
        "主队在足球杯决赛中点球获胜，首次夺得冠军",
        "门将扑出两个点球，帮助球队赢得足球决赛",
        "数万球迷涌上街头庆祝球队夺得足球杯冠军",
        "前锋在决赛最后一分钟进球，把足球比赛拖入加时",
        "The home side won the football cup final on penalties for its first title",
        "The goalkeeper saved two penalties to win the football final",
        "Thousands of football fans filled the streets to celebrate the cup title",
    ],
}
STORIES = [
    Document(f"{event}-{i}", text=text) for event, texts in REPORTS.items() for i, text in enumerate(texts)
]
BY_EVENT = {frozenset(each.id for each in STORIES if topic_of(each.id) == event) for event in REPORTS}


@pytest.fixture
def installed():
    pytest.importorskip("sentence_transformers", reason="needs the encoder extra")


def test_reports_of_one_event_in_two_languages_share_a_cluster(installed):
    assert groups(cluster_documents(STORIES, ClusterSettings(encoder=ENCODER))) == BY_EVENT
    assert groups(cluster_documents(STORIES, ClusterSettings())) != BY_EVENT


def test_each_document_is_encoded_once(installed, monkeypatch):
    encode, encoded = analyser.load_encoder(ENCODER), []
    monkeypatch.setattr(
        analyser, "load_encoder", lambda _: lambda texts: encoded.extend(texts) or encode(texts)
    )
    engine = Engine(ClusterSettings(encoder=ENCODER))
    for end in (10, 15, len(STORIES)):
        engine.read({each.id: Received(each, 0) for each in STORIES[:end]})
        engine.recluster([each.id for each in STORIES[:end]], 0)
    assert len(encoded) == len(STORIES)


def test_the_encoder_reads_the_cleaned_text_in_its_own_script(monkeypatch):
    encoded = []
    monkeypatch.setattr(analyser, "load_encoder", lambda _: lambda texts: encoded.extend(texts) or [None])
    document = Document("a", "颱風登陸", "<p>〔記者甲乙／青嶼報導〕鐵路停駛，軟體故障。</p>")
    review_documents([document], ClusterSettings(encoder="any"))
    assert [text.split() for text in encoded] == [["颱風登陸", "鐵路停駛,軟體故障。"]]


def test_a_folder_without_a_model_is_named(installed, tmp_path):
    with pytest.raises(SettingsError, match=f"cannot load the encoder {tmp_path}"):
        Engine(ClusterSettings(encoder=str(tmp_path)))


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(SettingsError, match=r"\[encoder\]"):
        Engine(ClusterSettings(encoder=ENCODER))
