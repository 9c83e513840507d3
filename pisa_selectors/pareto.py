"""Pareto dominance, by bit sets.

The distinct points are put in lexicographic order, so that only earlier points can dominate
later ones, and taken 512 at a time. For each objective, a table holds the block's best 0, 1,
2... points as bit sets. A later point's dominators in the block are then the AND of one table
row per objective. That takes O(M N^2 / 512) time and O(M N) memory.
"""

import numpy as np

from pisa_selectors.bitsets import WORDS, common, count_members, has_members, including, load, store
from protocol.errors import InputError
from protocol.kernel import kernel

_BLOCK = 64 * WORDS


def pareto_rank(objectives: np.ndarray) -> np.ndarray:
    """The non-dominated front of each row of an (N, M) array, from 0. All are minimised.

    Equal rows share a front. Infinities are allowed, and NaN is not.
    """
    values = np.asarray(objectives, dtype=np.float64)
    if values.ndim != 2 or not values.shape[1]:
        raise InputError(f"objectives must have the shape (N, M), not {values.shape}.")
    keys, order, distinct = _encode(values)
    ranks = _sweep_ranks(keys) if values.shape[1] == 2 else _block_ranks(keys, order)
    return ranks[distinct]


def nondominated(objectives: np.ndarray) -> np.ndarray:
    """A mask of the rows that no other row dominates."""
    return pareto_rank(objectives) == 0


def dominator_sums(objectives: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the sum of the whole-number weights of the rows that dominate it."""
    keys, order, distinct = _encode(objectives)
    merged = np.bincount(distinct, weights, len(keys)).astype(np.int64)
    return _block_sums(keys, order, merged, int(merged.max()).bit_length())[distinct]


def _encode(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    columns = values.T.copy()
    return _integer_keys(columns, columns.argsort(axis=1))


@kernel
def _integer_keys(
    columns: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Replace values by their dense ranks, and sort the distinct points lexicographically.

    Returns the points' keys, the points in each objective's order, and the point of each row.
    """
    dim, size = columns.shape
    dense = np.empty((dim, size), np.int32)
    tied = False
    for m in range(dim):
        key, previous = -1, np.nan
        for i in range(size):
            row = np.uint64(order[m, i])
            key += columns[m, row] != previous
            dense[m, row], previous = key, columns[m, row]
        if size and np.isnan(previous):  # NaN sorts last
            raise InputError("objectives hold NaN, which has no order. Remove those rows.")
        if m == 0:
            tied = key < size - 1

    rows = order[dim - 1 if tied else 0].copy()
    for m in range(dim - 2 if tied else -1, -1, -1):  # stable counting sorts, last key first
        starts = np.zeros(size + 1, np.int32)
        for i in range(size):
            starts[dense[m, i] + 1] += 1
        for i in range(size):
            starts[i + 1] += starts[i]
        for row in rows.copy():
            rows[starts[dense[m, row]]] = row
            starts[dense[m, row]] += 1

    keys = np.empty((size, dim), np.int32)
    distinct = np.empty(size, np.int64)
    first = np.empty(size, np.int32)  # like `distinct`, but -1 for a repeat
    count = 0
    for row in rows:
        new = count == 0
        for m in range(dim):
            keys[count, m] = dense[m, row]
            new |= keys[count, m] != keys[max(count - 1, 0), m]
        first[row] = count if new else -1
        count += new
        distinct[row] = count - 1

    # Group each objective's order by block.
    grouped = np.empty((dim, count), np.int32)
    ends = np.empty(count // _BLOCK + 1, np.uint32)
    for m in range(1, dim):
        for block in range(len(ends)):
            ends[block] = block * _BLOCK
        for i in range(size):
            point = first[np.uint64(order[m, i])]
            if point >= 0:
                home = np.uint32(point) // np.uint32(_BLOCK)
                grouped[m, ends[home]] = point
                ends[home] += 1
    return keys[:count], grouped, distinct


@kernel
def _sweep_ranks(keys: np.ndarray) -> np.ndarray:
    """Two objectives in O(N log N): a point joins the first front whose end it beats."""
    ranks = np.empty(len(keys), np.int64)
    ends = np.empty(len(keys), np.int32)
    fronts = 0
    for j in range(len(keys)):
        low, span = 0, fronts
        while span > 0:
            half = (span + 1) >> 1
            low += half * (ends[low + half - 1] <= keys[j, 1])
            span -= half
        ends[low] = keys[j, 1]
        ranks[j] = low
        fronts = max(fronts, low + 1)
    return ranks


@kernel
def _index_block(
    keys: np.ndarray, order: np.ndarray, start: int, tables: np.ndarray, rows: np.ndarray
) -> None:
    """Make tables[rows[m, key]] the block's points whose objective m is at most `key`."""
    size = min(_BLOCK, len(keys) - start)
    for m in range(1, keys.shape[1]):
        base = (m - 1) * (_BLOCK + 1)
        members = load(tables, base)
        low = 0
        for i in range(size + 1):
            point = order[m, start + min(i, size - 1)]
            high = keys[point, m] if i < size else rows.shape[1]
            for key in range(np.uint64(low), np.uint64(high)):
                rows[m, key] = base + i
            low = high
            if i < size:
                members = including(members, point - start)
                store(tables, base + i + 1, members)


@kernel
def _workspace(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size, dim = keys.shape
    top = 0
    for j in range(size):
        for m in range(dim):
            top = max(top, keys[j, m])
    tables = np.zeros(((dim - 1) * (_BLOCK + 1) + 1, WORDS), np.uint64)
    tables[-1] = ~np.uint64(0)  # everyone
    return tables, np.empty((dim, top + 1), np.uint16)


@kernel
def _block_ranks(keys: np.ndarray, order: np.ndarray) -> np.ndarray:
    size = len(keys)
    ranks = np.zeros(size, np.int64)  # lower bounds, until a point's own block is reached
    tables, rows = _workspace(keys)
    fronts = np.zeros((size + 1, WORDS), np.uint64)  # the block's ranked points, by front
    top = 0  # this front and those after it are empty
    for start in range(0, size, _BLOCK):
        stop = min(start + _BLOCK, size)
        _index_block(keys, order, start, tables, rows)
        for j in range(start, size):
            dominators = load(tables, len(tables) - 1)
            for m in range(1, keys.shape[1]):
                dominators = common(dominators, load(tables, rows[m, np.uint32(keys[j, m])]))
            low, high = ranks[j], top
            if has_members(common(dominators, load(fronts, low))):
                # A dominator in front r implies one in each front before it, so search.
                low += 1
                step = 1
                while low < high:
                    probe = min(low + step - 1, (low + high) >> 1)
                    if has_members(common(dominators, load(fronts, probe))):
                        low, step = probe + 1, 2 * step
                    else:
                        high = probe
                ranks[j] = low
            if j < stop:
                store(fronts, low, including(load(fronts, low), j - start))
                top = max(top, low + 1)
        for j in range(start, stop):
            for word in range(WORDS):
                fronts[ranks[j], word] = 0
    return ranks


@kernel
def _block_sums(keys: np.ndarray, order: np.ndarray, weights: np.ndarray, bits: int) -> np.ndarray:
    size = len(keys)
    sums = np.zeros(size, np.int64)
    tables, rows = _workspace(keys)
    for start in range(0, size, _BLOCK):
        _index_block(keys, order, start, tables, rows)
        planes = np.zeros((bits, WORDS), np.uint64)  # who has each bit set in its weight
        for j in range(start, size):
            dominators = load(tables, len(tables) - 1)
            for m in range(1, keys.shape[1]):
                dominators = common(dominators, load(tables, rows[m, np.uint32(keys[j, m])]))
            if has_members(dominators):
                for bit in range(bits):
                    sums[j] += count_members(common(dominators, load(planes, bit))) << bit
            if j < start + _BLOCK:
                for bit in range(bits):
                    if weights[j] >> bit & 1:
                        store(planes, bit, including(load(planes, bit), j - start))
    return sums
