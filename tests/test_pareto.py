import moocore
import numpy as np
import pytest
from helpers import dominates, naive_ranks
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pisa_selectors import pareto_rank
from pisa_selectors.pareto import dominator_sums

TIES = st.sampled_from([-np.inf, -1.0, -0.0, 0.0, 1.0, 2.0, np.inf])


@given(arrays(float, st.tuples(st.integers(0, 40), st.integers(1, 6)), elements=TIES))
def test_ranks_with_ties_duplicates_and_infinities(F):
    before = F.copy()
    assert pareto_rank(F).tolist() == naive_ranks(F).tolist()
    assert np.array_equal(F, before)


@pytest.mark.parametrize("size", [511, 512, 513, 1600])
@pytest.mark.parametrize(("dim", "levels"), [(1, 900), (2, 60), (3, 12), (3, 10**9), (9, 3)])
def test_several_blocks(size, dim, levels):
    rng = np.random.default_rng(size)
    F, weights = rng.integers(levels, size=(size, dim)).astype(float), rng.integers(99, size=size)
    assert np.array_equal(pareto_rank(F), naive_ranks(F))
    assert np.array_equal(dominator_sums(F, weights), weights @ dominates(F))


def test_a_chain_and_a_peer():
    rng = np.random.default_rng(0)
    chain = rng.permutation(3000)
    assert np.array_equal(pareto_rank(np.tile(chain, (4, 1)).T), chain)
    F = rng.random((4000, 4))
    assert np.array_equal(pareto_rank(F), moocore.pareto_rank(F))


@pytest.mark.parametrize("wrong", [[[1, np.nan], [0, 0]], [1, 2]])
def test_bad_input(wrong):
    with pytest.raises(ValueError, match=r"NaN|shape"):
        pareto_rank(wrong)
