"""What Blender shows is what is simulated."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
import shots
from hangar import chase, played

import sinew
from sinew.addon.progress import finish
from sinew.addon.scene.read.reading import read_shot


def crate(scene, frames=16):
    scene.frame_end = frames
    return shots.box((0, 0, 0), (0.2, 0.2, 0.2), "Crate", is_prop=True)


def travel(prop):
    return np.diff(shots.baked(prop).heads[[0, -1], 0], axis=0)[0]


def stretch(scene, new):
    scene.render.frame_map_old, scene.render.frame_map_new = 100, new


@pytest.mark.parametrize("new", [200, 70])
def test_with_time_stretching_untouched_is_exact(scene, new):
    walker = shots.person(12, "walk")
    stretch(scene, new)
    scene.frame_start, scene.frame_end = 2, 8
    assert shots.baked(walker).apart(shots.play(walker)).max() < 1e-4


def test_with_time_stretching_a_fall_takes_the_time_that_is_seen(scene):
    stretch(scene, 200)
    assert travel(crate(scene))[2] == pytest.approx(-9.81 * 0.5**2 / 2, rel=0.02)


@pytest.mark.parametrize(("layer", "tolerance"), [(False, 0), (True, 1)])
def test_with_time_stretching_the_result_can_be_applied(scene, layer, tolerance):
    hero = shots.person(11)
    stretch(scene, 200)
    hero.sinew.strength = 0
    result = shots.baked(hero)
    sinew.apply(hero, layer=layer, tolerance=tolerance)
    assert shots.play(hero).apart(result).max() < 2e-3


def test_with_time_stretching_a_flight_is_keyed_where_it_is_seen(scene):
    jet = chase(scene)
    bpy.data.objects["Bandit"].animation_data_clear()
    bpy.data.objects["Bandit"].location, jet.sinew.aircraft.speed = (30, 900, 10), 100
    sinew.bake()
    plain = played(scene, jet)
    stretch(scene, 50)
    sinew.bake()
    assert played(scene, jet)[:, :3, 3] == pytest.approx(plain[:, :3, 3], abs=0.01)


@pytest.mark.parametrize("switch", ["exclude", "disable", "eye"])
def test_a_field_acts_where_it_does_in_blender(scene, switch):
    prop, weather = crate(scene, 6), bpy.data.collections.new("Weather")
    scene.use_gravity = False
    scene.collection.children.link(weather)
    layer = bpy.context.view_layer.layer_collection.children["Weather"]
    bpy.context.view_layer.active_layer_collection = layer
    bpy.ops.object.effector_add(type="WIND")
    layer.exclude, layer.hide_viewport = switch == "exclude", switch == "eye"
    weather.hide_viewport = switch == "disable"
    assert (travel(prop)[2] > 1e-4) == (switch == "eye")


def test_a_hit_follows_its_bone_through_renaming(scene):
    hero = shots.person(6)
    left = sinew.add_hit(hero, "hand.L", 2)
    first, bones = shots.baked(hero), hero.data.bones
    bones["hand.L"].name = 'the "paw"'
    bones["hand.R"].name = "hand.L"
    later = sinew.add_hit(hero, "hand.L", 3, speed=0)
    later.sinew.hit.weaken = 0
    bones['the "paw"'].name = "claw"
    assert shots.baked(hero).head("claw") == pytest.approx(first.head("hand.L"), abs=2e-3)
    assert (left.sinew.hit.bone, later.sinew.hit.bone) == ("claw", "hand.L")


def by_rigid_body(obj):
    shots.rigid(obj, linear_damping=0)


def by_baked_rigid_body(obj):
    by_rigid_body(obj)
    cache = bpy.context.scene.rigidbody_world.point_cache
    cache.frame_end = bpy.context.scene.frame_end
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)


def drive(obj, expression="drop"):
    scene = bpy.context.scene
    scene["drop"] = 0.0
    shots.key(scene, '["drop"]', {1: 0, 12: -0.6})
    driver = obj.driver_add("delta_location", 2).driver
    driver.expression = expression
    return driver.variables


def by_scene_property(obj, kind="SINGLE_PROP"):
    variable = drive(obj).new()
    variable.name, variable.type, target = "drop", kind, variable.targets[0]
    if kind == "SINGLE_PROP":
        target.id_type, target.id = "SCENE", bpy.context.scene
    target.data_path = '["drop"]'


def by_context_property(obj):
    by_scene_property(obj, "CONTEXT_PROP")


def by_simulation_zone(obj):
    tree = bpy.data.node_groups.new("Sink", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("SimulationInput", "Transform", "SimulationOutput")
    kinds = ("NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput")
    nodes = list(map(tree.nodes.new, kinds))
    nodes[1].pair_with_output(nodes[3])
    nodes[2].inputs["Translation"].default_value = (0, 0, -0.06)
    for before, after in pairwise(nodes):
        tree.links.new(before.outputs["Geometry"], after.inputs["Geometry"])
    obj.modifiers.new("Sink", "NODES").node_group = tree


MOVERS = [
    by_rigid_body,
    by_baked_rigid_body,
    by_scene_property,
    by_context_property,
    by_simulation_zone,
]


@pytest.mark.parametrize("mover", MOVERS)
def test_a_collider_moves_as_in_the_viewport(scene, mover):
    scene.frame_end = 12
    rock = shots.box((3, 0, 2), (4, 1, 3), "Rock")
    crate(scene, 12)
    mover(rock)
    scene.sinew.frames, scene.sinew.frame_start, scene.sinew.frame_end = "CUSTOM", 4, 12
    scene.frame_set(7)
    (read,) = finish(read_shot(scene, 0)).shot.colliders
    assert scene.frame_current == 7
    seen = shots.play(rock, skin=True).skin[3:, :, 2].min(1)
    assert read.pose[:, None].apply(read.vertices)[..., 2].min(1) == pytest.approx(seen, abs=1e-4)
    assert seen[0] - seen[-1] > 0.3


@pytest.mark.parametrize("mover", [by_rigid_body, by_context_property])
def test_a_rider_moves_as_in_the_viewport_and_keeps_an_unkeyed_pose(scene, mover):
    lift, rider = shots.box((-1, -1, -9), (1, 1, -8), is_prop=False), shots.person(12, "walk")
    mover(lift)
    rider.parent = lift
    scene.frame_set(1)
    rider.pose.bones["hips"].location.x = 0.25
    sinew.bake()
    assert rider.pose.bones["hips"].location.x == 0.25
    seen = shots.play(rider)
    assert shots.play(rider.sinew.physics_rig).apart(seen).max() < 1e-3
    assert np.ptp(seen.head("hips")[:, 2]) > 0.5
    sinew.apply(rider)
    assert shots.play(rider).apart(seen).max() < 1e-3


def hang(obj, hero, how):
    """On the head, where it is now."""
    bpy.context.view_layer.update()
    head = hero.matrix_world @ hero.pose.bones["head"].matrix
    if how == "bone":
        holder = obj.pose.bones["anchor"] if obj.pose else obj
        tie = holder.constraints.new("ARMATURE").targets.new()
        tie.target, tie.subtarget = hero, "head"
    elif how == "empty":
        obj.parent = shots.empty()
        tie = obj.parent.constraints.new("CHILD_OF")
        tie.target, tie.subtarget, tie.inverse_matrix = hero, "head", head.inverted()
        tie.set_inverse_pending = False
    else:
        place = obj.matrix_world.copy()
        obj.parent, obj.parent_type, obj.parent_bone = hero, "BONE", "head"
        obj.matrix_world = place


def on_head(hero, obj, bone):
    """(frames, 3): where the result of `obj` is, as seen from the simulated head."""
    head, own = (shots.play(each.sinew.physics_rig) for each in (hero, obj))
    heads = head.matrices[:, head.names.index("head")]
    return (np.linalg.inv(heads) @ own.matrices[:, own.names.index(bone)])[:, :3, 3]


@pytest.mark.parametrize("how", ["parent", "empty", "bone"])
def test_hair_and_props_follow_the_simulated_head(scene, how):
    hair, hero = shots.rod(12, length=0.3), shots.person(12)
    hair.location, hero.sinew.strength = (0, 0.3, -0.4), 0
    sinew.set_bones(hair, "arm", looseness=0.7)
    hat = shots.rigid(shots.box((0, 0, 2), (0.1, 0.1, 2.1), "Hat", is_prop=True), kinematic=True)
    alone = shots.baked(hero)
    for obj in (hair, hat):
        hang(obj, hero, how)
    assert shots.baked(hero).apart(alone).max() < 5e-3
    assert np.ptp(alone.head("head")[:, 2]) > 0.5
    assert np.ptp(on_head(hero, hair, "anchor"), axis=0).max() < 1e-3
    assert np.ptp(on_head(hero, hat, ""), axis=0).max() < 1e-3


def test_what_rides_an_aircraft_follows_its_first_flight(scene):
    scene.frame_end = 30
    jet = chase(scene)
    pod = shots.rigid(shots.box((0, 0, 0), (1, 1, 1), "Pod", is_prop=True), kinematic=True)
    pod.parent, scene.frame_end = jet, 30
    result, seen = shots.baked(pod), shots.play(pod)
    assert result.apart(seen).max() < 1e-3 and np.ptp(seen.heads) > 50


@pytest.mark.parametrize("path", ["gravity", "use_gravity"])
def test_keyed_gravity_acts_from_its_frame(scene, solver, path):
    off, on = ((0, 0, 0), (0, 0, -9.81)) if path == "gravity" else (0, 1)
    shots.key(scene, path, {1: off, 6: on}, "CONSTANT")
    scene.frame_set(1)
    heights = shots.baked(crate(scene, 21)).heads[:, 0, 2]
    assert np.ptp(heights[:6]) < 1e-5
    assert heights[0] - heights[-1] == pytest.approx(9.81 * 0.5**2 / 2, rel=0.02)


def test_bullets_keep_the_first_gravity_and_say_so(scene):
    jet = chase(scene)
    sinew.bake()
    first = played(scene, jet)
    shots.key(scene, "gravity", {1: scene.gravity[:], 9: (0, 0, 50)})
    scene.frame_set(9)
    assert "Gravity is keyed" in sinew.bake().warnings[0].text
    assert (played(scene, jet) == first).all()


def test_what_a_frame_handler_moves_is_followed(scene):
    walker = shots.person(6)

    def lift(*_):
        walker.location.z = bpy.context.scene.frame_current / 10

    bpy.app.handlers.frame_change_pre.append(lift)  # the next file drops it
    assert shots.baked(walker).apart(shots.play(walker)).max() < 1e-4


def test_with_time_stretching_rigid_bodies_keep_to_the_result(scene):
    walker = shots.person(8, "walk")
    stretch(scene, 200)
    hips = shots.baked(walker).head("hips")
    body = sinew.create_rigid_bodies(walker).objects["Mannequin hips"]
    assert np.ptp((shots.play(body).heads[:, 0] - hips)[2:], axis=0).max() < 5e-3


def test_a_prop_is_carried_by_a_vertex_or_while_its_constraint_is_on(scene):
    hero = shots.person(12)
    hero.sinew.strength, skin = 0, hero.children[0]
    cup, bead = (
        shots.rigid(shots.box((x, 0, 0), (x + 0.1, 0.1, 0.1), name, is_prop=True), kinematic=True)
        for x, name in ((2, "Cup"), (3, "Bead"))
    )
    tie = cup.constraints.new("COPY_LOCATION")
    tie.target, tie.subtarget, tie.use_offset = hero, "head", True
    shots.key(cup, tie.path_from_id("influence"), {1: 1, 9: 0}, "CONSTANT")
    bead.parent, bead.parent_type = skin, "VERTEX"
    bead.parent_vertices[0] = max(skin.data.vertices, key=lambda vertex: vertex.co.z).index
    drop = (shots.baked(hero).head("head") - shots.play(hero).head("head"))[:, 2]
    cup_drop, bead_drop = (
        (shots.play(obj.sinew.physics_rig).heads - shots.play(obj).heads)[:, 0, 2]
        for obj in (cup, bead)
    )
    assert drop[7] < -0.2 and bead_drop == pytest.approx(drop, abs=0.01)
    assert cup_drop == pytest.approx(drop * (np.arange(12) < 8), abs=0.01)
