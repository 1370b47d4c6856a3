import numpy as np
import pytest

from mindinsight.core.errors import InvalidValueError
from mindinsight.summary.slices import MOST_CELLS, default_slice, parse_slice, plane

ARRAY = np.arange(2 * 3 * 12).reshape(2, 3, 12)


def laid_out(array, text, as_overview=False):
    indices = parse_slice(text, array.shape)
    return plane(np.asarray(array[indices]), indices, array.shape, as_overview)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0, :, 2:10", ARRAY[0, :, 2:10]),
        ("[-1,::-1,::5]", ARRAY[-1, ::-1, ::5]),
        ("1", ARRAY[1]),
        ("..., 4", ARRAY[..., 4]),
        ("1, 2, 3", [[ARRAY[1, 2, 3]]]),
        (" 1 , 2 , -3: ,", [ARRAY[1, 2, -3:]]),
        ("0\uff0c1\uff0c\uff1a2", [ARRAY[0, 1, :2]]),
        ("0, 0, 99:", np.empty((0, 0))),
        (default_slice(ARRAY.shape), ARRAY[0]),
    ],
)
def test_slices_mean_what_they_do_in_numpy(text, expected):
    np.testing.assert_array_equal(laid_out(ARRAY, text).cells, expected)


def test_rows_and_columns_are_labelled_by_their_place_in_the_tensor():
    found = laid_out(ARRAY, "0, 1:, 2:10:3")
    assert (found.rows, found.columns) == ([1, 2], [2, 5, 8])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0, 0, 0, 0", "has 4 parts, but the tensor has 3 dimensions"),
        (":, :, :", "leaves 3 dimensions"),
        ("2, 0", "index 2 is outside dimension 0, of size 2"),
        ("0, ::0", "step of 0"),
        ("0,,1", "Part 2 of the slice, '', is no index"),
        ("..., ...", "is no index"),
        ("__import__('os')", "is no index"),
    ],
)
def test_a_bad_slice_says_what_is_wrong(text, message):
    with pytest.raises(InvalidValueError, match=message):
        parse_slice(text, ARRAY.shape)


def test_a_large_slice_is_cropped_or_keeps_its_extremes():
    array = np.zeros((1500, 700))
    array[1234, 567], array[10, 10] = -9, np.nan
    overview = laid_out(array, ":, :", as_overview=True)
    down, across = overview.block
    assert overview.cells.size <= MOST_CELLS
    assert overview.cells[1234 // down, 567 // across] == -9
    assert np.isnan(overview.cells[10 // down, 10 // across])
    corner = laid_out(array, ":, :")
    np.testing.assert_array_equal(corner.cells, array[: MOST_CELLS // 700])
