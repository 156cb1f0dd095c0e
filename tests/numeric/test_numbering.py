import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from worker.numeric.numbering import Numbering


@given(st.lists(st.lists(st.integers(-200, 200).filter(bool), max_size=150), max_size=5))
def test_keys_are_numbered_as_a_dictionary_would(batches):
    numbering, model = Numbering(), {}
    for batch in batches:
        keys = np.array(batch, np.int64)
        assert numbering.find(keys).tolist() == [model.get(key, -1) for key in batch]
        assert numbering.add(keys).tolist() == [model.setdefault(key, len(model)) for key in batch]
        assert numbering.keys.tolist() == list(model)
