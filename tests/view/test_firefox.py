"""The main jobs again, in Firefox."""

import pytest

from tests.support.browser import firefox
from tests.view import test_live, test_map, test_saved, test_search, test_sign_in, test_stories


@pytest.fixture(scope="module")
def browser():
    with firefox() as running:
        yield running


busy, guarded, opened, save = test_live.busy, test_sign_in.guarded, test_search.opened, test_saved.save

test_front_page = test_stories.test_it_opens_on_the_hottest_stories_with_their_age_sources_and_trend
test_tree = test_stories.test_the_tree_is_topic_story_document_with_lone_documents_last
test_story = test_stories.test_a_storys_page_has_its_timeline_first_report_sources_and_folded_reprints
test_offer = test_live.test_a_new_story_is_offered_and_not_pushed_in
test_place = test_live.test_the_selected_row_its_neighbours_and_the_focus_hold
test_withdrawal = test_live.test_a_withdrawn_title_vanishes_everywhere_and_the_cursor_keeps_its_place
test_dot = test_map.test_a_dot_shows_its_title_and_opens_its_story_and_its_row_in_the_tree
test_names = test_search.test_script_width_accents_and_quotes_do_not_matter
test_form = test_sign_in.test_the_form_says_when_a_token_is_wrong_and_keeps_the_address
