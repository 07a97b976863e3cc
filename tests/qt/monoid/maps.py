"""Reads what a map view of the Monoid page draws, and clicks on it."""

from smviz.drawing.picture import EdgeGroup, NodeGroup


def list_groups(view, group_type):
    layers = view.graph_map.draw_region(view.region)
    return [item for layer in layers for item in layer.elements if isinstance(item, group_type)]


def get_names(view, elements):
    return sorted(map(view.graph_map.structure.get_name, elements))


def get_drawn_names(view, **expected):
    nodes = list_groups(view, NodeGroup)
    return sorted(
        node.elements[-1].text
        for node in nodes
        if all(getattr(node, name) == value for name, value in expected.items())
    )


def find_element(view, name):
    return next(node.key for node in list_groups(view, NodeGroup) if node.elements[-1].text == name)


def click_element(user, view, name):
    box = view.graph_map.get_node_box(find_element(view, name))
    user.click_widget(view, view.map_to_widget(box.centre).toPoint())


def get_drawn_edges(view):
    """Return the target of each (source, letter), by name."""
    structure = view.graph_map.structure
    drawn_pairs = {(group.source, group.target) for group in list_groups(view, EdgeGroup)}
    edges = {}
    for edge in view.graph_map.edge_set.fixed_edges:
        assert edge[:2] in drawn_pairs
        source, target = map(structure.get_name, edge[:2])
        for generator in edge.generators:
            edges[source, structure.format_generators([generator])] = target
    return edges


def get_strip(view, name):
    """Return the names in the row (right graph) or column (left graph) of `name`."""
    graph_map, element = view.graph_map, find_element(view, name)
    positions, blocks = graph_map.layout.positions, graph_map.layout.geometry.element_blocks
    grids = graph_map.layout.geometry.grids
    j = blocks[element]
    offsets = positions - graph_map.layout.block_centres[j] + grids.sizes[j] / 2
    size = grids.cell_sizes[j]
    indices = offsets.real // size.real if graph_map.side else offsets.imag // size.imag
    return get_names(view, ((blocks == j) & (indices == indices[element])).nonzero()[0].tolist())


def get_path_edges(view):
    name = view.graph_map.structure.get_name
    return [(name(edge.source), name(edge.target)) for edge in view.graph_map.highlights.path_edges]
