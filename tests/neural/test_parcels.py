import pickle

import numpy as np
import pytest

from jethro.corpus.encoded import Sentences
from jethro.errors import ModelError
from jethro.neural.parcels import pack


@pytest.fixture
def mapped(tmp_path):
    Sentences.of([range(10_000), [7, 8]]).save(tmp_path)
    return Sentences.load(tmp_path)


def test_a_mapped_file_goes_by_its_name_and_a_part_of_one_by_value(mapped):
    assert len(pack(mapped)) < 1_000
    for array in (mapped.ids, mapped.ids[:5], mapped.ids[::-1], mapped.ids.view(np.float32)):
        np.testing.assert_array_equal(pickle.loads(pack(array)), array, strict=True)


def test_a_rank_that_cannot_see_the_model_folder_says_so(mapped, tmp_path):
    parcel = pack(mapped)
    (tmp_path / "offsets.npy").rename(tmp_path / "elsewhere")
    with pytest.raises(ModelError, match=r"offsets\.npy is missing on this machine"):
        pickle.loads(parcel)
