"""The arithmetic on whole columns, against the same done one item at a time."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mindinsight.formats.profiles import spill
from mindinsight.model.trace import NONE
from mindinsight.profiler import forest, zoom
from mindinsight.profiler.intervals import Cover, saturated
from tests.support.traces import training

stretch = st.tuples(st.integers(0, 40), st.integers(0, 40)).map(sorted)
stretches = st.lists(stretch, max_size=12)


def columns(pairs):
    return np.array(pairs, np.int64).reshape(-1, 2).T


def moments(pairs):
    return {time for start, end in pairs for time in range(start, end)}


@given(stretches, stretches, stretch)
def test_covers_are_sets_of_moments(a, b, window):
    first, second = Cover(*columns(a)), Cover(*columns(b))
    for cover, expected in (
        (first, moments(a)),
        (first | second, moments(a) | moments(b)),
        (first.without(second), moments(a) - moments(b)),
    ):
        assert cover.within(*columns([window])) == [len(expected & moments([window]))]


@given(st.lists(st.tuples(stretch, st.sampled_from([0.25, 0.5, 1])), max_size=8), stretch)
def test_weights_add_up_to_at_most_one(weighted, window):
    levels = (sum(w for (a, b), w in weighted if a <= time < b) for time in range(*window))
    weights = np.array([weight for _, weight in weighted], float)
    found = saturated(*columns([one for one, _ in weighted]), weights, *columns([window]))
    assert found == [sum(min(level, 1) for level in levels)]


@given(st.recursive(st.just([]), lambda inner: st.lists(inner, max_size=4)), st.randoms())
def test_nested_slices_find_their_ancestors(tree, chance):
    pairs, parents, clock = [], [], iter(range(10**6))

    def visit(children, parent):
        own = len(pairs)
        pairs.append([next(clock)])
        parents.append(parent)
        for child in children:
            visit(child, own)
        pairs[own].append(next(clock))

    def lineage(place):
        return [] if place == NONE else [place, *lineage(parents[place])]

    visit(tree, NONE)
    found, lineages = forest.parents(*columns(pairs)), list(map(lineage, range(len(pairs))))
    is_wanted = np.array([chance.random() < 0.3 for _ in pairs])
    assert found.tolist() == parents
    assert forest.depths(found).tolist() == [len(own) - 1 for own in lineages]
    assert forest.nearest(found, is_wanted).tolist() == [
        next((one for one in own if is_wanted[one]), NONE) for own in lineages
    ]


@given(st.lists(st.tuples(*[st.integers(-2, 2) | st.sampled_from([-(2**61), 2**61])] * 2)))
def test_groups_are_sorted_and_stable(rows):
    order, firsts = forest.groups(*columns(rows))
    assert order.tolist() == sorted(range(len(rows)), key=rows.__getitem__)
    assert [rows[place] for place in order[firsts]] == sorted(set(rows))


def test_a_profile_too_large_for_memory_gives_the_same(tmp_path, monkeypatch):
    def results():
        profile = training().open(tmp_path)
        analyses = profile.steps, profile.operators, profile.modules, profile.idle, profile.memory
        return [analysis() for analysis in analyses], profile.critical_path(2)

    expected = results()
    monkeypatch.setattr(spill, "MEMORY_ROWS", 5)
    monkeypatch.setattr(zoom, "PART_ROWS", 8)
    monkeypatch.setattr("mindinsight.store.trace_file.BLOCK_ROWS", 4)
    assert results() == expected
