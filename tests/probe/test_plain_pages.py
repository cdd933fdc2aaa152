from hypothesis import given
from hypothesis import strategies as st

from unrot.probe.plain_pages import ANY_CUE, CUES

PIECES = st.sampled_from([piece for cue in CUES for piece in (cue, cue[:-1], cue[1:], cue[:1])])


@given(st.lists(PIECES | st.binary(max_size=3), max_size=3).map(b"".join))
def test_grouping_the_cues_changes_no_answer(text):
    assert bool(ANY_CUE.search(text)) == any(cue in text for cue in CUES)
