"""The filter language."""

import contextlib
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mindinsight as mi
from tests.support.events import write_run


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ('rate < 0.01 and optimizer == "Adam"', "adam/1"),
        ("rate <= 1e-2 AND optimizer = 'Adam'", "adam/1 adam/2"),
        ("0.001 < rate < 0.1", "adam/2 sgd/1"),
        ("augment", "adam/1 adam/2"),
        ("augment == false || bare_name".replace("bare_name", 'name == "bare"'), "adam/10 bare"),
        ('not augment and rate > 0 or name == "bare"', "adam/10 bare sgd/1"),
        ("not (augment or rate is missing)", "adam/10 sgd/1"),
        ('optimizer != "Adam"', "bare sgd/1"),
        ("rate in [0.1, 0.001]", "adam/1 adam/10"),
        ('optimizer not in ("SGD", "Adam")', "bare"),
        ("`odd name` is not missing", "sgd/1"),
        ('name contains "m/1"', "adam/1 adam/10"),
        ('"gd" in name', "sgd/1"),
        (r'name matches "^\w+/\d$"', "adam/1 adam/2 sgd/1"),
        ("loss is nan", "adam/10"),
        ("loss == 0.01", "sgd/1"),  # As float32, it is 0.00999999977.
        ("loss >= 0.01 and loss < 1", "sgd/1"),
        ("last:loss > best:loss", "adam/2"),
        ("max:loss > 4 or best:acc > .8", "adam/2 bare sgd/1"),
        ("rate > -inf", "adam/1 adam/2 adam/10 sgd/1"),
        ("  ", "adam/1 adam/2 adam/10 bare sgd/1"),
    ],
)
def test_what_passes(sweep, text, passing):
    assert mi.open(sweep).table(text).runs == passing.split()


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("«rte» < 1", "no column 'rte'. Did you mean 'rate'?"),
        ("optimizer == «Adam»", 'Text needs quotes: "Adam"'),
        ("optimizer < «3»", "'optimizer' holds text, not numbers"),
        ('rate == «"0.1"»', "'rate' holds numbers, not text"),
        ('«"rate"» < 1', "Column names take no quotes"),
        ("rate < «»", "Expected a value, but the filter ends here"),
        ("rate < 1 «optimizer»", "Expected 'and' or 'or', but found optimizer"),
        ("rate < 1 and «and» augment", "Expected a column"),
        ("(rate < 1«»", "Expected ')'"),
        ("rate in [1 «2»]", "Expected ',' or ']'"),
        ('optimizer == «"»Adam', "never closed"),
        ("rate «+» 1 < 2", "'+' means nothing here"),
        ("«rate»", "Compare 'rate' with something"),
        ('name matches «"*x"»', "no regular expression"),
        ('name matches «"(a{999}){999}"»', "repeats more than"),
        ('__import__«(»"os")', "Expected a comparison"),
        ("(" * 50 + "«(»", "nested 50 levels"),
    ],
)
def test_errors_point_at_the_mistake(sweep, marked, message):
    with pytest.raises(mi.FilterError) as caught:
        mi.open(sweep).table(marked.replace("«", "").replace("»", ""))
    assert message in str(caught.value)
    assert (caught.value.start, caught.value.end) == (marked.index("«"), marked.index("»") - 1)


def test_a_pattern_that_would_take_for_ever_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("mindinsight.core.patterns.MOST_SECONDS", 0.05)
    write_run(tmp_path / ("a" * 100), loss=1)
    with pytest.raises(mi.FilterError, match="takes more than"):
        mi.open(tmp_path).table(r'name matches "^(a|aa|a\w)+\d"')


GRID = [{"a": a, "b": b} for a in range(3) for b in range(3)]
RELATIONS = {"<": operator.lt, "==": operator.eq, ">=": operator.ge, "!=": operator.ne}
# A filter's text, with a function that judges a run as it should.
comparisons = st.builds(
    lambda name, sign, n: (f"{name} {sign} {n}", lambda run: RELATIONS[sign](run[name], n)),
    st.sampled_from("ab"),
    st.sampled_from(list(RELATIONS)),
    st.integers(0, 2),
)
filters = st.recursive(
    comparisons,
    lambda inner: (
        st.builds(lambda x: (f"not {x[0]}", lambda run: not x[1](run)), inner)
        | st.builds(
            lambda x, y, z: (
                f"({x[0]} or {y[0]} and {z[0]})",
                lambda r: x[1](r) or (y[1](r) and z[1](r)),
            ),
            inner,
            inner,
            inner,
        )
    ),
    max_leaves=9,
)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    for index, settings in enumerate(GRID):
        write_run(folder / str(index), settings)
    return mi.open(folder)


@given(filters)
def test_logic_is_pythons(grid, pair):
    text, holds = pair
    assert grid.table(text).runs == [str(i) for i, run in enumerate(GRID) if holds(run)]


WORDS = "a b name ( ) [ ] , < == not and or in is missing matches contains 1 1e999 'x' nan ` \" \\"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=8))
def test_no_text_gives_another_error(grid, words):
    with contextlib.suppress(mi.FilterError):
        assert set(grid.table(" ".join(words)).runs) <= set(grid.runs)
