"""Compiled searches for the nearest points: through a k-d tree, or past every point."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats
from pytidycv.core.compiled import kernel, subroutine

# Distances within this ratio are equal but for rounding.
_TIE = 1 + 1e-9
_LEAF_POINTS = 256

Positions = NDArray[np.intp]


class NeighborBuffers(NamedTuple):
    """What a search reads and writes. A distance here is a sum of powers, without its root."""

    # For each point: how many rows lie there, and the sums of their targets.
    sizes: Floats
    totals: Floats
    # Shaped (queries, places): the distance at each place, and the mean targets of all the rows
    # that lie at that distance.
    distances: Floats
    means: Floats


class KdTree(NamedTuple):
    # Shaped (columns, points), with each node's points side by side; and which point each is.
    columns: Floats
    order: Positions
    # For each node: its first point, the one after its last, and its first child (0 in a leaf).
    nodes: Positions
    # Shaped (nodes, 2, columns): the least and greatest values of each node's points.
    boxes: Floats


@subroutine()
def _insert_point(
    found: Floats, which: Positions, size: int, count: int, distance: float, point: int
) -> int:
    """Put a point in a sorted list, and drop those beyond the `count`th that are not tied to it."""
    place = size
    while place and found[place - 1] > distance:
        found[place], which[place] = found[place - 1], which[place - 1]
        place -= 1
    found[place], which[place] = distance, point
    size += 1
    while size > count and found[size - 1] > found[count - 1] * _TIE:
        size -= 1
    return size


@subroutine()
def _fill_places(
    found: Floats, which: Positions, size: int, nearest: NeighborBuffers, query: int
) -> None:
    """Deal the places to the rows of a sorted list of points. Tied rows share theirs."""
    distances, means = nearest.distances[query], nearest.means[query]
    place = first = 0
    while place < len(distances) and first < size:
        last, rows = first, 0.0
        while last < size and found[last] <= found[first] * _TIE:
            rows += nearest.sizes[which[last]]
            last += 1
        end = min(place + int(rows), len(distances))
        for target in range(means.shape[1]):
            total = 0.0
            for member in range(first, last):
                total += nearest.totals[which[member], target]
            for each in range(place, end):
                distances[each], means[each, target] = found[first], total / rows
        place, first = end, last


@kernel(fastmath={"reassoc", "contract"})
def scan_all(
    points: Floats, queries: Floats, floors: NDArray[np.float32], nearest: NeighborBuffers
) -> None:
    """Search by Euclidean distance, measuring only the points that their floors do not rule out.

    `floors`, shaped (queries, points), are never above the squared distances.
    """
    found, which = np.empty(len(points)), np.empty(len(points), np.intp)
    count = nearest.distances.shape[1]
    for query in range(len(queries)):
        size, reach, floor = 0, np.inf, floors[query]
        for point in range(len(points)):
            if floor[point] > reach:
                continue
            distance = 0.0
            for column in range(points.shape[1]):
                distance += (points[point, column] - queries[query, column]) ** 2
            size = _insert_point(found, which, size, count, distance, point)
            if size >= count:
                reach = found[count - 1] * _TIE
        _fill_places(found, which, size, nearest, query)


@kernel()
def split_nodes(tree: KdTree) -> int:
    """Grow a tree from its root, halving each node at the mean of its widest column.

    Give the number of nodes. Growth stops when the tree's arrays are full.
    """
    columns, order, nodes, boxes = tree
    node, n_nodes = 0, 1
    while node < n_nodes:
        start, end, widest, width = nodes[node, 0], nodes[node, 1], 0, 0.0
        for column in range(len(columns)):
            low, high = np.inf, -np.inf
            for point in range(np.uintp(start), np.uintp(end)):
                low, high = min(low, columns[column, point]), max(high, columns[column, point])
            boxes[node, 0, column], boxes[node, 1, column] = low, high
            if high - low > width:
                widest, width = column, high - low
        if end - start > _LEAF_POINTS and n_nodes + 2 <= len(nodes):
            middle = _partition(columns, order, start, end, widest)
            if start < middle < end:
                nodes[node, 2] = n_nodes
                nodes[n_nodes, 0], nodes[n_nodes, 1] = start, middle
                nodes[n_nodes + 1, 0], nodes[n_nodes + 1, 1] = middle, end
                n_nodes += 2
        node += 1
    return n_nodes


@subroutine()
def _partition(columns: Floats, order: Positions, start: int, end: int, by: int) -> int:
    """Put the points below a column's mean first, and give where the others begin."""
    mean = 0.0
    for point in range(start, end):
        mean += columns[by, point]
    mean /= end - start
    while start < end:
        if columns[by, start] < mean:
            start += 1
        elif columns[by, end - 1] >= mean:
            end -= 1
        else:
            order[start], order[end - 1] = order[end - 1], order[start]
            for values in columns:
                values[start], values[end - 1] = values[end - 1], values[start]
    return start


@subroutine()
def _to_power(difference: float, power: float) -> float:
    if power == 2:
        return difference * difference
    raised: float = abs(difference) if power == 1 else abs(difference) ** power
    return raised


@subroutine(fastmath={"reassoc", "contract"})
def _box_distance(boxes: Floats, node: int, query: Floats, power: float) -> float:
    """Give a distance that no point of a node is nearer than, whatever the rounding."""
    distance = 0.0
    for column in range(len(query)):
        below = boxes[node, 0, column] - query[column]
        above = query[column] - boxes[node, 1, column]
        distance += _to_power(max(below, above, 0.0), power)
    return distance / _TIE


@subroutine(fastmath={"contract"})
def _measure_leaf(
    columns: Floats,
    start: int,
    length: int,
    query: Floats,
    power: float,
    reach: float,
    sums: Floats,
) -> int:
    """Put the distances of a run of points in `sums`, and count those within reach."""
    # Unsigned positions and a plain square let the loops be done several at a time.
    first, within = np.uintp(start), 0
    for point in range(length):
        sums[point] = 0.0
    for column in range(len(query)):
        value = query[column]
        if power == 2:
            for point in range(length):
                difference = columns[column, first + np.uintp(point)] - value
                sums[point] += difference * difference
        else:
            for point in range(length):
                sums[point] += _to_power(columns[column, first + np.uintp(point)] - value, power)
    for point in range(length):
        within += sums[point] <= reach
    return within


@kernel()
def scan_tree(tree: KdTree, queries: Floats, power: float, nearest: NeighborBuffers) -> int:
    """Search the nearer child first, and skip boxes out of reach. Count the points measured."""
    columns, order, nodes, boxes = tree
    found, which, sums = np.empty(len(order)), np.empty(len(order), np.intp), np.empty(len(order))
    waiting, floors = np.empty(len(nodes) + 1, np.intp), np.empty(len(nodes) + 1)
    count, measured = nearest.distances.shape[1], 0
    for position in range(len(queries)):
        query, size, reach, depth = queries[position], 0, np.inf, 1
        waiting[0], floors[0] = 0, 0.0
        while depth:
            depth -= 1
            node = waiting[depth]
            if floors[depth] > reach:
                continue
            child = nodes[node, 2]
            if child:
                first = _box_distance(boxes, child, query, power)
                second = _box_distance(boxes, child + 1, query, power)
                farther, nearer = child + (first < second), child + (first >= second)
                waiting[depth], floors[depth] = farther, max(first, second)
                waiting[depth + 1], floors[depth + 1] = nearer, min(first, second)
                depth += 2
                continue
            start, length = nodes[node, 0], nodes[node, 1] - nodes[node, 0]
            measured += length
            if not _measure_leaf(columns, start, length, query, power, reach, sums):
                continue
            for point in range(length):
                if sums[point] <= reach:
                    size = _insert_point(
                        found, which, size, count, sums[point], order[start + point]
                    )
                    if size >= count:
                        reach = found[count - 1] * _TIE
        _fill_places(found, which, size, nearest, position)
    return measured
