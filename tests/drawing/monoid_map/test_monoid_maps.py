"""The monoid maps, checked against products that are computed from the definitions."""

import itertools
import random
from functools import cache

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import smviz
from smviz.algebra.automaton import Automaton
from smviz.algebra.classes.answer import Witness
from smviz.algebra.enumeration import Enumeration, MonoidTooLargeError
from smviz.algebra.green import Green
from smviz.core.alphabet import Alphabet
from smviz.core.assets import get_asset_path
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.graph_map import Region, Scale
from smviz.drawing.monoid_map.boxes import BoxRaster
from smviz.drawing.monoid_map.edges import build_pattern_edges
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.picture import EdgeGroup, NodeGroup, Paint, Picture, Raster, Rectangle
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.monoid_maps import MonoidMaps

VIEWPORTS = 490 + 520j, 1560 + 860j
DYCK_4 = "(a(a(a(ab)*b)*b)*b)*"
S4 = (1, 2, 3, 0), (1, 0, 2, 3)
A5 = (1, 2, 3, 4, 0), (1, 0, 3, 2, 4)
A5_CYCLES = (1, 2, 3, 4, 0), (1, 2, 0, 3, 4)
S5 = (1, 2, 3, 4, 0), (1, 0, 2, 3, 4)
S6 = (1, 2, 3, 4, 5, 0), (1, 0, 2, 3, 4, 5)
T4 = *S4, (0, 0, 2, 3)


def create_automaton(source):
    """Return the automaton of an expression, of transformations, or of a random seed."""
    if isinstance(source, str):
        return smviz.from_regex(source)
    if isinstance(source, int):
        generator = random.Random(source)
        source = [generator.choices(range(4), k=4) for _ in range(generator.randint(1, 3))]
    table = np.array(source).T
    alphabet = Alphabet(tuple("abc"[: len(source)]))
    return Automaton.from_table(alphabet, table, np.arange(len(table)) == 0)


@cache
def create_maps(source):
    green = Green(create_automaton(source))
    return green.monoid, MonoidMaps(CayleyData.from_green(green))


def build_map(maps, name, viewport=VIEWPORTS[0], hide_zero=False, is_alone=False, **focus):
    return maps.build_frame(name, viewport, MonoidFocus(**focus), hide_zero, is_alone).graph_map


def create_region(graph_map, scale):
    bounds = graph_map.bounds
    return Region(bounds.centre, scale, bounds.width * scale.x + 28, bounds.height * scale.y + 28)


def learn_maps(name):
    model = smviz.learn(smviz.read_sample(get_asset_path(f"samples/{name}"))).model()
    return model, MonoidMaps(CayleyData.from_model(model))


SOURCES = [
    "(ab)*",
    DYCK_4,
    "a{40}",
    "(a|b)*",
    "(aa)*",
    S4,
    A5_CYCLES,
    S5,
    T4,
    ((1, 0, 3, 2), (2, 3, 0, 1)),
    *range(14),
]


@pytest.mark.parametrize("source", SOURCES)
def test_nodes_are_disjoint_named_and_pickable(source):
    monoid, maps = create_maps(source)
    for name, viewport in zip(("left", "right", "egg-box"), itertools.cycle(VIEWPORTS)):
        graph_map = build_map(maps, name, viewport)
        boxes = [graph_map.get_node_box(element) for element in range(len(monoid))]
        centres, widths, heights = map(np.array, zip(*boxes, strict=True))
        offsets = centres[:, None] - centres
        overlaps = (2 * abs(offsets.real) < widths[:, None] + widths) & (
            abs(offsets.imag) < heights
        )
        assert overlaps.sum() == len(monoid)
        assert all(graph_map.bounds.contains_point(centre) for centre in centres)
        assert [graph_map.find_key(c, Scale(1, 1)) for c in centres] == list(range(len(monoid)))
        (layer,) = graph_map.draw_region(create_region(graph_map, Scale(1, 1)))
        nodes = {node.key: node for node in layer.elements if isinstance(node, NodeGroup)}
        names = {nodes[element].elements[-1].text for element in range(len(monoid))}
        assert len(names) == len(monoid)


@pytest.mark.parametrize("source", [DYCK_4, *range(14)])
def test_rows_and_columns_are_green_classes(source):
    monoid, maps = create_maps(source)
    left, right = build_map(maps, "left"), build_map(maps, "right")
    grids, elements = right.layout.geometry.grids, range(len(monoid))
    products = np.array([monoid.compute_table_row(x) for x in elements])
    right_ideals, left_ideals = [set(row) for row in products], [set(c) for c in products.T]
    cells = []
    for x in elements:
        j = grids.classes.j[x]
        assert left.get_node_box(x) == right.get_node_box(x)
        offset = right.get_node_box(x).centre - right.layout.block_centres[j] + grids.sizes[j] / 2
        size = grids.cell_sizes[j]
        cells.append((j, offset.imag // size.imag, offset.real // size.real))
    for x, y in itertools.combinations(elements, 2):
        is_same_grid = cells[x][0] == cells[y][0]
        assert (right_ideals[x] == right_ideals[y]) == (is_same_grid and cells[x][1] == cells[y][1])
        assert (left_ideals[x] == left_ideals[y]) == (is_same_grid and cells[x][2] == cells[y][2])


@pytest.mark.parametrize("side", [LEFT, RIGHT])
@pytest.mark.parametrize("source", [DYCK_4, T4])
def test_edge_pattern_holds_in_every_row_and_column(source, side):
    monoid, maps = create_maps(source)
    layout, grids = build_map(maps, "right").layout, maps.geometry.grids
    classes, generators = grids.classes, range(monoid.right.shape[1])
    indices = grids.columns[classes.l] if side == RIGHT else grids.rows[classes.r]
    table = monoid.right if side == RIGHT else monoid.left
    counts = grids.column_counts if side == RIGHT else grids.row_counts
    assert (counts > 1).any()
    for j in np.flatnonzero(counts > 1):
        pattern = {edge[:3] for edge in build_pattern_edges(layout, side, j, generators)}
        for x in grids.get_members(j):
            expected = {
                (indices[x], indices[y], (g,)) for g, y in enumerate(table[x]) if classes.j[y] == j
            }
            assert {edge for edge in pattern if edge[0] == indices[x]} == expected


def test_idempotents_of_inverse_monoid_are_on_diagonal():
    monoid, maps = create_maps(DYCK_4)
    grids = maps.geometry.grids
    is_diagonal = grids.rows[grids.classes.r] == grids.columns[grids.classes.l]
    assert (is_diagonal == monoid.is_idempotent).all()


def test_56_names_are_legible_at_1080p():
    graph_map = build_map(create_maps(DYCK_4)[1], "left", 780 + 860j)
    assert graph_map.node_count == 56
    assert graph_map.compute_fit_scale(780, 860).x > 0.85


def test_chain_fills_viewport():
    graph_map = build_map(create_maps("a{40}")[1], "right")
    assert 0.5 < graph_map.bounds.width / graph_map.bounds.height < 2


@pytest.mark.parametrize("name", ["left", "right"])
@pytest.mark.parametrize(("source", "order", "edge_count"), [(S4, 4, 36), (A5, 5, 90)])
def test_polyhedral_group_is_symmetric_and_planar(source, order, edge_count, name):
    graph_map = build_map(create_maps(source)[1], name, is_alone=True)
    points = graph_map.layout.positions - graph_map.layout.block_centres[0]
    rotated = points * np.exp(2j * np.pi / order)
    assert abs(rotated[:, None] - points).min(axis=1).max() < 0.01
    curves = [edge.points for edge in graph_map.edge_set.fixed_edges]
    assert len(curves) == edge_count
    for first, second in itertools.combinations(curves, 2):
        assert abs(first[3:-3, None] - second[3:-3]).min() > 3


@pytest.mark.parametrize("name", ["left", "right"])
@pytest.mark.parametrize("source", ["(ab)*", "(a(ab)*b)*", "(aa)*", S4])
def test_small_monoid_draws_every_edge(source, name):
    monoid, maps = create_maps(source)
    drawn = set()
    for edge in build_map(maps, name).edge_set.fixed_edges:
        drawn |= {(edge.source, g, edge.target) for g in edge.generators}
        drawn |= {(edge.target, g, edge.source) for g in edge.generators if edge.is_two_way}
    graph_map = build_map(maps, name)
    edge = graph_map.edge_set.fixed_edges[0]
    assert graph_map.find_edge(edge.points[len(edge.points) // 2], Scale(1, 1))[:2] == edge[:2]
    assert drawn == {(x, g, y) for (x, g), y in np.ndenumerate(getattr(monoid, name))}


def test_zero_and_powers_are_named_and_zero_can_be_hidden():
    monoid, maps = create_maps("a{40}")
    assert [maps.structure.get_name(x) for x in (0, 8, monoid.zero)] == ["λ", "a⁸", "0"]
    assert "0 (zero)" in map(create_maps("(01)*")[1].structure.get_name, range(6))
    graph_map = build_map(maps, "right", hide_zero=True)
    assert graph_map.get_node_box(monoid.zero) is None
    assert graph_map.node_count == len(monoid) - 1
    assert all(edge.target != monoid.zero for edge in graph_map.edge_set.fixed_edges)


def test_legend_lists_only_drawn_symbols():
    def list_texts(source, name, **focus):
        return [text for _, text in build_map(create_maps(source)[1], name, **focus).legend]

    assert list_texts("(ab)*", "right") == ["a", "b", "accepting", "rejecting", "idempotent"]
    assert list_texts(DYCK_4, "left", hidden_letters=frozenset({0}))[:2] == ["b", "J-order"]
    assert list_texts("(a|b)*", "egg-box") == ["accepting", "idempotent"]


def test_word_path_grows_right_and_then_left():
    monoid, maps = create_maps(DYCK_4)
    focus = {"word": (0, 0, 1), "start_index": 1}
    left, right = (build_map(maps, name, **focus).highlights for name in ("left", "right"))
    a, ab, aab = map(monoid.evaluate_word, ["a", "ab", "aab"])
    assert [edge[:2] for edge in right.path_edges] == [(0, a), (a, ab)]
    assert [edge[:2] for edge in left.path_edges] == [(ab, aab)]
    assert (left.selected, left.badges) == (aab, {ab: "2", aab: "3"})


@pytest.mark.parametrize("source", SOURCES)
def test_overlay_draws_pointed_element_at_any_scale(source):
    monoid, maps = create_maps(source)
    witness = Witness("", {}, (0,), (0,))
    graph_map = build_map(maps, "left", word=(0, 0), start_index=1, counterexample=witness)
    for scale in Scale(0.02, 0.02), Scale(1, 1):
        region, element = create_region(graph_map, scale), len(monoid) // 2
        layers = graph_map.draw_overlay(region, element)
        expected = {maps.structure.get_name(x) for x in (element, *monoid.left[element].tolist())}
        assert expected <= set(Picture(1, 1, layers).iter_texts())


@pytest.mark.parametrize("source", ["(ab)*", DYCK_4, S4, 3])
def test_table_has_products_in_class_order(source):
    monoid, maps = create_maps(source)
    table = build_map(maps, "table")
    indices, elements = np.arange(table.size), table.elements.tolist()
    expected = [[monoid.multiply_elements(x, y) for y in elements] for x in elements]
    assert sorted(elements) == list(range(len(monoid)))
    assert table.compute_products(indices, indices).tolist() == expected
    assert table.get_product(table.find_key(1.5 + 2.5j, Scale(1, 1))) == expected[2][1]
    j = maps.structure.classes.j[table.elements]
    assert np.count_nonzero(np.diff(j)) == j.max()


@pytest.mark.parametrize("cap", [1, 3, 20, 150])
def test_partial_enumeration_has_only_true_edges(cap):
    monoid, enumeration = create_maps(T4)[0], Enumeration(create_automaton(T4).minimize(), cap)
    with pytest.raises(MonoidTooLargeError):
        enumeration.run()
    maps = MonoidMaps(CayleyData.from_enumeration(enumeration))
    for table, expected in zip(maps.structure.tables, (monoid.right, monoid.left), strict=True):
        is_known = table >= 0
        assert (table[is_known] == expected[: len(table)][is_known]).all()
        assert set(table[is_known]) >= set(range(1, len(table)))
    assert build_map(maps, "egg-box", word=(2, 0, 1) * 9).node_count > cap
    table = build_map(maps, "table")
    indices = np.arange(table.size)
    expected = [[monoid.multiply_elements(x, y) for y in indices] for x in indices]
    assert table.compute_products(indices, indices).tolist() == expected


@pytest.mark.parametrize("name", ["contradictory.txt", "incomplete.txt", "ab_star.txt"])
def test_every_failing_square_is_counted(name):
    model, maps = learn_maps(name)
    cayley = model.cayley
    has_right, has_left = cayley.is_learned
    expected = np.zeros(len(cayley), int)
    letters = range(len(model.alphabet))
    for a, q, b in itertools.product(letters, range(len(cayley)), letters):
        s = cayley.compute_square(a, q, b)
        is_learned = has_left[q, a] & has_right[q, b] & has_right[s.aq, b] & has_left[s.qb, a]
        expected[q] += s.aq_b != s.a_qb and (is_learned or cayley.verdict.kind == "incomplete")
    assert maps.structure.failing_square_counts.tolist() == expected.tolist()
    assert expected.any() != cayley.verdict.is_monoid
    graph_map = build_map(maps, "right")
    assert all(graph_map.get_node_box(state) for state in range(len(model)))


def test_learned_monoid_has_green_classes_of_its_own_states():
    model, maps = learn_maps("ab_star.txt")
    flags = maps.structure.classes.is_idempotent
    assert {maps.structure.get_name(x) for x in np.flatnonzero(flags)} == {"λ", "ab", "ba", "0"}
    assert (maps.structure.classes.r == model.cayley.components[RIGHT]).all()


def test_primitive_count_does_not_grow_with_elements():
    cycle = (1, 2, 3, 4, 5, 0), (1, 0, 2, 3, 4, 5), (0, 0, 2, 3, 4, 5)
    graph_map = build_map(create_maps(cycle)[1], "right")
    assert graph_map.node_count == 6**6
    centre = graph_map.get_node_box(30_000).centre
    for scale in graph_map.compute_fit_scale(490, 520).x, 0.1, 1:
        (layer,) = graph_map.draw_region(Region(centre, Scale(scale, scale), 490, 520))
        assert 0 < len(layer.elements) < 3_000
        assert any(isinstance(x, Raster) for x in layer.elements) or scale != 0.1


def test_box_raster_matches_slices():
    generator = np.random.default_rng(1)
    left, top = generator.integers(-20, 100, (2, 60))
    width, height = generator.integers(1, 30, (2, 60))
    raster = BoxRaster(Region(50 + 40j, Scale(1, 1), 100, 80))
    sizes = width + 1j * height
    raster.fill_boxes(left + 1j * top + sizes / 2, sizes, Paint("ink"))
    expected = np.zeros((200, 200), np.uint8)
    for x, y, w, h in zip(left + 20, top + 20, width, height, strict=True):
        expected[y : y + h, x : x + w] = 1
    assert (raster.to_raster().codes == expected[20:100, 20:120]).all()


def create_cycle(order, *steps):
    return tuple(tuple((state + step) % order for state in range(order)) for step in steps)


@pytest.mark.parametrize("name", ["left", "right"])
@pytest.mark.parametrize(
    "source", [((1, 0, 3, 2), (2, 3, 0, 1)), create_cycle(2, 1), create_cycle(9, 1, 2), S4]
)
def test_group_edges_are_visible_and_avoid_nodes(source, name):
    monoid, maps = create_maps(source)
    graph_map = build_map(maps, name, is_alone=True)
    boxes = [graph_map.get_node_box(element) for element in range(len(monoid))]
    for edge in graph_map.edge_set.fixed_edges:
        assert abs(np.diff(edge.points)).sum() > 18
        assert not any(box.contains_point(point) for box in boxes for point in edge.points[2:-2])


@pytest.mark.parametrize("source", [S4, A5, A5_CYCLES, S5, S6])
def test_group_has_shared_positions_that_a_letter_rotates(source):
    monoid, maps = create_maps(source)
    left, right, egg_box = (build_map(maps, name).layout for name in ("left", "right", "egg-box"))
    assert (left.positions == right.positions).all() and (
        egg_box.positions == right.positions
    ).all()
    alone = build_map(maps, "left", is_alone=True).layout
    for layout, table in (right, monoid.left), (alone, monoid.right):
        points = layout.positions - layout.block_centres[0]
        turns = abs(np.angle(points[table[:, 0]] / points))
        assert np.allclose(turns, 2 * np.pi / len(source[0]), atol=1e-3)


def test_nonplanar_group_draws_one_letter_without_crossings():
    edges = build_map(create_maps(A5_CYCLES)[1], "right").edge_set.fixed_edges
    assert {(edge.generators, edge.is_pale) for edge in edges} == {((0,), False), ((1,), True)}
    curves = [edge.points for edge in edges if not edge.is_pale]
    assert len(curves) == len(edges) / 2 == 60
    for first, second in itertools.combinations(curves, 2):
        assert abs(first[3:-3, None] - second[3:-3]).min() > 3


def test_large_group_draws_true_edges_that_connect_it():
    monoid, maps = create_maps(S6)
    graph_map = build_map(maps, "right")
    (layer,) = graph_map.draw_region(create_region(graph_map, Scale(0.3, 0.3)))
    pairs = [item[:2] for item in layer.elements if isinstance(item, EdgeGroup)]
    assert all(target in monoid.right[source] for source, target in pairs)
    adjacency = coo_array((np.ones(len(pairs)), np.transpose(pairs)), (720, 720))
    assert connected_components(adjacency, directed=False)[0] == 1


def test_256_elements_have_names_at_720p():
    graph_map = build_map(create_maps(T4)[1], "left", 629 + 530j)
    region = create_region(graph_map, graph_map.compute_fit_scale(629, 530))
    texts = set(Picture(1, 1, graph_map.draw_region(region)).iter_texts())
    assert texts >= set(map(graph_map.structure.get_name, range(256)))


@pytest.mark.parametrize("name", ["left", "right"])
@pytest.mark.parametrize("source", ["(ab)*", "(a|b)*aba(a|b)*", "(a(ab)*b)*", "a*b*c*", "(aab|c)*"])
def test_edge_labels_cover_neither_nodes_nor_each_other(source, name):
    maps = create_maps(source)[1]
    graph_map = build_map(maps, name, 629 + 540j)
    (layer,) = graph_map.draw_region(create_region(graph_map, Scale(1, 1)))
    groups = [item for item in layer.elements if isinstance(item, EdgeGroup)]
    boxes = [group.elements[0].box for group in groups if isinstance(group.elements[0], Rectangle)]
    assert boxes
    boxes += [item.box for item in layer.elements if isinstance(item, NodeGroup)]
    for first, second in itertools.combinations(boxes, 2):
        offset = 2 * (first.centre - second.centre)
        is_apart = abs(offset.real) >= first.width + second.width
        assert is_apart or abs(offset.imag) >= first.height + second.height


@pytest.mark.parametrize(
    "expression",
    [
        "(bbb)*(c|bcaa|bbca)(aaa)*",  # prepending b and appending a permute one H-class
        "(b{5})*(c|bca{4}|bbca{3}|b{3}caa|b{4}ca)(a{5})*|(a{5})*d",
    ],
)
def test_h_class_that_is_no_group_has_true_edges(expression):
    monoid, maps = create_maps(expression)
    grids = maps.geometry.grids
    assert set(grids.ring_classes) - set(grids.classes.j[grids.idempotents])
    for name, is_alone in ("right", False), ("left", False), ("left", True):
        graph_map = build_map(maps, name, is_alone=is_alone)
        assert len(set(graph_map.layout.positions.round())) == len(monoid)
        edges = graph_map.edge_set.fixed_edges
        assert {grids.classes.j[edge.source] for edge in edges} >= set(grids.ring_classes)
        assert all(getattr(monoid, name)[e.source, e.generators[0]] == e.target for e in edges)


def test_large_ring_is_drawn_when_fitted():
    graph_map = build_map(create_maps(create_cycle(300, 1))[1], "right")
    region = create_region(graph_map, graph_map.compute_fit_scale(490, 520))
    (layer,) = graph_map.draw_region(region)
    assert sum(isinstance(item, EdgeGroup) for item in layer.elements) == 300
    assert any(isinstance(item, Raster) and item.codes.any() for item in layer.elements)


def test_accepting_zero_of_learned_monoid_is_named():
    sample = smviz.all_words(smviz.from_regex("(a|b)*a(a|b)*"), 4)
    structure = CayleyData.from_model(smviz.learn(sample).model())
    assert [structure.get_name(element) for element in range(len(structure))] == ["λ", "0"]
