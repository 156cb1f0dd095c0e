from hypothesis import given
from hypothesis import strategies as st

from worker.engine.protocol import Outcome
from worker.model import Metrics, Placement, Window
from worker.service.engine_process.abridging import Abridger


@given(st.lists(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from(["c1", "c2"]))))
def test_only_changes_are_sent_and_each_window_arrives_whole(windows):
    sender, receiver, last = Abridger(), Abridger(), []
    for topics in windows:
        documents = [Placement(id_, "title", topic, 1, 0, 0, None) for id_, topic in topics.items()]
        outcome = Outcome(Window([], documents, [], Metrics(0, 0, 0, {}, 0, 0, 0, 0)), b"{}")
        sent = sender.abridge(outcome)
        assert sent.outcome.window.documents == [each for each in documents if each not in last]
        assert receiver.complete(sent).outcome == outcome
        last = documents
