"""Draws a copy in a pale, see-through colour. Its mesh and materials are shared, and stay as is."""

import bpy
from bpy.types import GeometryNodeTree, Material, NodesModifier, NodeTree, Object

_NAME, _MARK = "Sinew See-Through", "_sinew_see_through"
_COLOUR = (0.25, 0.6, 1.0, 0.4)


def make_see_through(obj: Object) -> None:
    """Make a mesh, a curve or a text see-through. Anything else becomes a wireframe."""
    if obj.type not in ("MESH", "CURVE", "FONT"):
        obj.display_type = "WIRE"
        return
    modifier = obj.modifiers.new(_NAME, "NODES")
    assert isinstance(modifier, NodesModifier)
    modifier.node_group = next((t for t in bpy.data.node_groups if t.get(_MARK)), None) or _tree()
    obj.color, obj.display.show_shadows = _COLOUR, False  # type: ignore[assignment]


def is_see_through(obj: Object) -> bool:
    return obj.display_type in ("WIRE", "BOUNDS") or _NAME in obj.modifiers


def remove_unused() -> None:
    for blocks in (bpy.data.node_groups, bpy.data.materials):
        bpy.data.batch_remove([block for block in blocks if block.get(_MARK) and not block.users])


def _tree() -> NodeTree:
    tree = bpy.data.node_groups.new(_NAME, "GeometryNodeTree")
    assert isinstance(tree, GeometryNodeTree) and tree.interface
    tree[_MARK] = True
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")  # type: ignore[arg-type]
    kinds = "NodeGroupInput", "GeometryNodeSetMaterial", "NodeGroupOutput"
    start, paint, end = map(tree.nodes.new, kinds)
    paint.inputs["Material"].default_value = _material()  # type: ignore[attr-defined]
    tree.links.new(start.outputs[0], paint.inputs[0])
    tree.links.new(paint.outputs[0], end.inputs[0])
    return tree


def _material() -> Material:
    material = bpy.data.materials.new(_NAME)
    material[_MARK], material.diffuse_color = True, _COLOUR  # type: ignore[assignment]
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":  # for Material Preview
            node.inputs["Base Color"].default_value = _COLOUR  # type: ignore[attr-defined]
            node.inputs["Alpha"].default_value = _COLOUR[3]  # type: ignore[attr-defined]
    return material
