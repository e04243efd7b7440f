"""Scenes that a user builds in the ordinary way give the result that they show."""

import bpy
import numpy as np
import pytest
from shots import baked, box, empty, floor, key, mesh, person, play

import sinew
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.curves import curves_of


def node_group(obj, *kinds):
    """A Geometry Nodes modifier with these nodes, between its input and its output."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    kinds = ("NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput")
    return tree, list(map(tree.nodes.new, kinds))


def ground():
    """With a vertex at the origin."""
    points = [(x, y, 0) for x in (-5, 0, 5) for y in (-5, 0, 5)]
    return mesh("Ground", points, [(0, 3, 4, 1), (1, 4, 5, 2), (3, 6, 7, 4), (4, 7, 8, 5)])


def on_vertices(obj, item):
    obj.instance_type, item.parent = "VERTS", obj


def by_nodes(obj, item):
    tree, (start, info, scatter, join, end) = node_group(
        obj, "ObjectInfo", "InstanceOnPoints", "JoinGeometry"
    )
    info.inputs["Object"].default_value = item
    tree.links.new(start.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    for node in (start, scatter):
        tree.links.new(node.outputs[0], join.inputs[0])
    tree.links.new(join.outputs[0], end.inputs[0])


def dropped_crate(scene, frames=20):
    scene.frame_end = frames
    return box((-0.1, -0.1, 0.5), (0.1, 0.1, 0.7), "Crate", is_prop=True)


def rest_height(crate):
    return baked(crate).head("")[-1, 2] - 0.1


@pytest.mark.parametrize("scatter", [on_vertices, by_nodes])
def test_instanced_rocks_collide_and_grass_does_not(scene, solver, scatter):
    crate, rock = dropped_crate(scene), box((-0.3, -0.3, -0.3), (0.3, 0.3, 0.3), is_prop=False)
    scatter(ground(), rock)
    assert rest_height(crate) == pytest.approx(0.3, abs=0.01)
    rock.data.clear_geometry()
    rock.data.from_pydata([(-0.2, 0, 0), (0.2, 0, 0), (0, 0.05, 0.4)], [], [(0, 1, 2)])
    assert rest_height(crate) == pytest.approx(0, abs=0.01)


def test_a_moving_part_of_an_instanced_set_moves(scene, solver):
    crate, parts = dropped_crate(scene, 40), bpy.data.collections.new("Set")
    lift, slab = box((-1, -1, 0), (1, 1, 0.4), "Lift", is_prop=False), floor()
    key(lift, "location", {10: (0, 0, 0.2), 34: (0, 0, 0.8)}, "BEZIER")
    for obj in (lift, slab):
        scene.collection.objects.unlink(obj)
        parts.objects.link(obj)
    holder = empty("Set")
    holder.instance_type, holder.instance_collection = "COLLECTION", parts
    holder.sinew.is_collider = True
    assert rest_height(crate) == pytest.approx(1.0, abs=0.01)
    seen = fingerprints.of_shot(scene)
    key(lift, "location", {1: (0, 0, 0)})
    assert fingerprints.of_shot(scene) != seen


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["blast", "knock-down", "keys"])
def test_a_loop_that_falls_plays_once_and_says_so(scene, cause):
    hero = person(31)
    floor()
    if cause == "blast":
        sinew.add_blast((0, -1, 0.5), 10)
    elif cause == "knock-down":
        hero.sinew.knock_down = True
        sinew.add_hit(hero, "chest", 10, speed=20)
    else:
        key(hero, "sinew.strength", {9: 1, 10: 0})
    once = baked(hero, skin=True)
    hero.sinew.loop = True
    assert "Cannot loop" in " ".join(note.text for note in sinew.bake().notes)
    result = play(hero.sinew.physics_rig, skin=True)
    assert result.apart(once).max() < 1e-3 and result.apart(play(hero))[:9].max() < 2e-3
    assert result.skin[..., 2].min() > -0.015


def test_a_loop_that_only_flinches_still_loops(scene):
    hero = person(31)
    floor()
    hero.sinew.loop = True
    sinew.add_hit(hero, "head", 10, speed=2)
    assert "Cannot loop" not in str(sinew.bake())
    heads = play(hero.sinew.physics_rig).heads
    assert np.abs(heads[0] - heads[-1]).max() < 1e-4 < 0.01 < np.ptp(heads, axis=0).max()


def test_with_nothing_below_it_a_walker_keeps_to_its_animation(scene):
    hero = person(45, "walk")
    sinew.setup(hero, reflexes=True, falls=True)
    box((-0.5, -0.5, -0.02), (0.5, 0.5, 0), "Rug")
    result = baked(hero)
    assert result.apart(play(hero)).max() < 0.002 and result.head("hips")[-1, 1] < -1.5


def set_input(modifier, identifier, value):
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def test_weights_and_node_inputs_put_a_bake_out_of_date(scene):
    hero, rock, target = person(3), box((2, 0, 0), (3, 1, 1)), empty("Target")
    skin, (tree, (_, move, _)) = hero.children[0], node_group(rock, "Transform")
    size, thing = (
        tree.interface.new_socket(kind, socket_type=f"NodeSocket{kind}").identifier
        for kind in ("Float", "Object")
    )
    vertex = skin.data.vertices[1]
    group = skin.vertex_groups[vertex.groups[0].group]
    other = next(
        each for each in skin.vertex_groups if each.index not in [g.group for g in vertex.groups]
    )
    weight = vertex.groups[0].weight / 2
    edits = [
        lambda: group.add([1], weight, "REPLACE"),
        lambda: (group.remove([1]), other.add([1], weight, "REPLACE")),
        lambda: setattr(other, "name", "No Bone"),
        lambda: set_input(rock.modifiers[0], size, 2.0),
        lambda: set_input(rock.modifiers[0], thing, target),
        lambda: setattr(target, "location", (1, 0, 0)),
        lambda: setattr(move.inputs["Translation"], "default_value", (0, 0, 1)),
        lambda: tree.links.new(tree.nodes[0].outputs[0], move.inputs[0]),
    ]
    seen = [fingerprints.of_shot(scene)]
    for edit in edits:
        edit()
        seen.append(fingerprints.of_shot(scene))
    assert len(set(seen)) == len(seen)
    move.location, move.select, vertex.select = (50, 50), False, False
    scene.frame_set(2)
    assert fingerprints.of_shot(scene) == seen[-1]


@pytest.mark.slow
def test_the_help_curve_shows_what_keeps_a_struck_character_up(scene):
    hero = person(20)
    floor()
    sinew.setup(hero, reflexes=True, falls=False)
    sinew.add_hit(hero, "chest", 8, speed=25)
    sinew.bake()
    (curve,) = (c for c in curves_of(hero.sinew.physics_rig) if c.data_path == '["Help (%)"]')
    values = np.array([curve.evaluate(frame) for frame in range(1, 21)])
    assert not values[:7].any() and values.max() > 5
