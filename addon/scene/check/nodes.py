"""The values that decide what Geometry Nodes make, each with its data path."""

from collections.abc import Iterator

from bpy.types import Node, NodesModifier, NodeTree

_OF_ANY_NODE = set(Node.bl_rna.properties.keys()) - {"mute"}  # such as its place and its color


def contents_of(tree: NodeTree) -> Iterator[tuple[str, object]]:
    for node in sorted(tree.nodes, key=lambda node: node.name):
        for field in node.bl_rna.properties:
            if not (field.is_readonly or field.identifier in _OF_ANY_NODE):
                yield f"{node.path_from_id()}.{field.identifier}", getattr(node, field.identifier)
        for socket in (*node.inputs, *node.outputs):
            yield f"{socket.path_from_id()}.default_value", getattr(socket, "default_value", None)
    ends = ((link.from_socket, link.to_socket) for link in tree.links if not link.is_muted)
    links = sorted(f"{a.path_from_id()} {b.path_from_id()}" for a, b in ends if a and b)
    yield from (("links", link) for link in links)


def inputs_of(modifier: NodesModifier) -> Iterator[tuple[str, object]]:
    """Each input with its path from the modifier. Older Blenders keep them as custom properties."""
    if not hasattr(modifier, "properties"):
        yield from ((f'["{key}"]', value) for key, value in modifier.items())
    elif inputs := getattr(modifier.properties, "inputs", None):
        for key, socket in ((key, getattr(inputs, key)) for key in inputs.bl_rna.properties.keys()):  # noqa: SIM118
            for name in ("value", "type", "attribute_name") if key != "rna_type" else ():
                yield f".properties.inputs.{key}.{name}", getattr(socket, name, None)
