import json

import pytest
from msgspec.structs import replace

from tests.support.archive import placement, story
from worker.model import Metrics, Window
from worker.window.changes import Checkpoint, Saved
from worker.window.publisher import Publisher
from worker.window.schedule import Now

DOCUMENTS = [placement("a", "s1"), placement("b", "s1")]
TOLD = replace(story(DOCUMENTS), heat=7.0, heat_at="2027-01-02T00:00:00Z")


@pytest.mark.parametrize(
    ("change", "sent"), [({"heat": 3.5}, 0), ({"heat": 3.6}, 1), ({"heat": 3.5, "headline": "New"}, 1)]
)
def test_a_story_that_has_only_cooled_is_in_the_snapshot_and_not_in_the_update(change, sent):
    publisher = Publisher("news", Checkpoint(), Saved(), [])
    later = replace(TOLD, heat_at="2027-01-02T06:00:00Z", **change)
    for each in (TOLD, later):
        window = Window([], DOCUMENTS, [], Metrics(0, 0, 0, {}, 0, 0, 0, 0), [each])
        publisher.publish(window, [], (), [], Now(0, 0))
    assert len(json.loads(publisher.outbox.updates[-1][1])["stories"]) == sent
    assert publisher.outbox.snapshot.stories == [later]
