from dataclasses import dataclass

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from app.store import packing
from app.weather.arrays import Floats

any_array = arrays(
    st.sampled_from(["f2", "f4", "f8", "i4", "i8", "u1", "?", ">f4"]), array_shapes(min_dims=0, min_side=0)
)


@dataclass
class Parcel:
    values: Floats
    by_name: dict[str, Floats]
    number: float


@given(any_array, st.text(), st.floats(allow_nan=False, width=32))
def test_arrays_come_back_bit_for_bit(values, name, number):
    found = packing.unpack(packing.pack(Parcel(values, {name: values.T}, np.float32(number))), Parcel)
    for back, sent in ((found.values, values), (found.by_name[name], values.T)):
        assert (back.dtype, back.shape, back.tobytes()) == (sent.dtype, sent.shape, sent.tobytes())
    assert found.number == number


@given(st.data(), st.lists(st.sampled_from(["f4", "i4", "i8", "u1"]), min_size=1, max_size=4), array_shapes(min_side=0))
def test_arrays_that_are_stacked_while_packed_are_as_if_concatenated(data, kinds, shape):
    for chosen in (kinds, kinds[:1] * len(kinds)):
        sent = [data.draw(arrays(kind, shape)) for kind in chosen]
        found = packing.stacked(packing.unpack(packing.pack(sent), list[packing.PackedArray]))
        np.testing.assert_array_equal(found, np.concatenate(sent), strict=True)
