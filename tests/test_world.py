from itertools import pairwise

import bpy
import numpy as np
import pytest
import shots
from shots import baked, box, empty, floor, go_limp, jerks, key, person, play, rod, sheet, wall

import sinew

G = 9.81
RISE, GOING = 0.18, 0.28


def crate(at=(0, 0, 0.2), size=0.4):
    return box(np.subtract(at, size / 2), np.add(at, size / 2), "Crate", is_prop=True)


@pytest.mark.parametrize("frame", [6, 12, 17])
def test_a_fall_down_a_concave_staircase_stays_on_its_surface(solver, frame):
    armature = person(120, "run")
    edge = -0.1 * frame - 0.1
    steps = [(edge - GOING * (i // 2), -RISE * ((i + 1) // 2)) for i in range(24)]
    sheet([(3, 0), *steps, (-12, steps[-1][1])])
    go_limp(armature, frame)
    skin = baked(armature, skin=True).skin[frame + 3 :]
    y, z = skin[..., 1], skin[..., 2]
    depth = np.max([np.minimum(y - edge + GOING * i, -RISE * i - z) for i in range(12)], axis=0)
    assert z[-1].min() < -3 * RISE
    assert max(depth.max(), (-12 * RISE - z).max()) < 0.015


@pytest.mark.parametrize("is_solid", [True, False])
def test_nothing_tunnels_through_a_thin_wall(solver, is_solid):
    armature = person(20)
    key(armature, "location", {1: (0, 0, 0), 20: (0, -10 * 19 / 30, 0)})
    wall(-2, thickness=0.02) if is_solid else sheet([(-2, -3), (-2, 5)])
    assert baked(armature, skin=True).skin[..., 1].min() > -2.015


@pytest.mark.parametrize("ground", ["triangles", "tiles"])
def test_sunken_feet_do_not_trip_on_seams(solver, ground):
    armature = person(60, "walk")
    source = play(armature)
    if ground == "triangles":
        sheet([(y, 0.025) for y in np.linspace(1, -4, 30)], 1, columns=10)
    else:
        for y in np.arange(1, -4, -0.4):
            box((-1, y - 0.4, -0.2), (1, y, 0.025))
    sinew.set_bones(armature, "head", looseness=0.1)  # so that every frame is simulated
    assert baked(armature).apart(source, "foot.L", "foot.R", "hips").max() < 0.002


def test_a_closed_room_is_hollow(solver):
    armature = person(45, "run")
    box((-2, -2, 0), (2, 2, 3), "Room")
    report = sinew.bake()
    assert not report.warnings
    assert -2.01 < play(armature.sinew.physics_rig, skin=True).skin[..., 1].min() < -1.97


def test_what_starts_inside_is_eased_out_with_a_warning(solver):
    armature = person(20)
    face = play(armature, skin=True).skin[..., 0].max() - 0.1
    box((face, -1, 0), (2, 1, 2), "Pillar")
    (warning,) = sinew.bake().warnings
    result = play(armature.sinew.physics_rig, skin=True)
    assert '"Pillar"' in warning.text
    assert warning.bone.endswith(".L")
    assert result.skin[..., 0].max() < face + 0.01
    assert np.abs(np.diff(result.heads, axis=0)).max() * 30 < 1.5


def test_what_starts_deep_in_the_floor_is_eased_out_too(solver):
    armature = person(10)
    floor(top=0.15)
    assert '"Floor"' in sinew.bake().warnings[0].text
    assert play(armature.sinew.physics_rig, skin=True).skin[..., 2].min() > 0.14


@pytest.mark.parametrize("friction", [0, 0.2, 0.8])
def test_friction_on_a_slope(solver, scene, friction):
    scene.frame_end, slope = 31, np.radians(25)
    scene.gravity = (G * np.sin(slope), 0, -G * np.cos(slope))
    floor().sinew.friction = friction
    slid = baked(crate()).heads[-1, 0, 0]
    expected = max(0, G * (np.sin(slope) - friction * np.cos(slope))) / 2
    assert slid == pytest.approx(expected, rel=0.02, abs=0.003)


def test_a_collection_of_colliders_spares_the_character_in_it(solver, scene):
    armature = person(40, "run")
    collection = bpy.data.collections.new("Set")
    scene.collection.children.link(collection)
    collection.sinew.is_collider = True
    barrier = wall(-2)
    barrier.sinew.is_collider, barrier.hide_viewport = False, True
    for obj in (barrier, armature, *armature.children):
        collection.objects.link(obj)
    assert '"Wall"' in sinew.bake().first_contact.text
    assert barrier.hide_viewport
    assert play(armature.sinew.physics_rig, skin=True).skin[..., 1].min() > -2.01


def test_a_deforming_mesh_lifts_and_carries(scene):
    scene.frame_end = 60
    belt = sheet([(y, 0) for y in np.linspace(-2, 2, 9)], 2, columns=8)
    belt.shape_key_add()
    raised = belt.shape_key_add(from_mix=False)
    for point in raised.data:
        point.co += type(point.co)((0.5, 0, 0.6))
    key(belt.data.shape_keys, raised.path_from_id("value"), {10: 0, 50: 1}, "BEZIER")
    path = baked(crate()).heads[:, 0]
    assert path[-1] - path[0] == pytest.approx((0.5, 0, 0.6), abs=0.02)


def test_a_runner_knocks_a_prop_over_and_is_hit_by_one(solver):
    armature = person(45, "run")
    floor()
    source = play(armature)
    post = box((-0.2, -2.1, 0), (0.2, -1.9, 1.4), "Post", is_prop=True, mass=25)
    result = baked(armature)
    fallen = play(post.sinew.physics_rig)
    assert fallen.axis("", 2)[:, 2].min() < 0.5
    assert result.apart(source).max() > 0.05
    assert post.hide_render
    assert post.animation_data is None


def test_a_prop_obeys_its_rigid_body_settings(scene):
    scene.frame_end = 60
    floor()
    ball = crate((0, 0, 1.2))
    bpy.context.view_layer.objects.active = ball
    bpy.ops.rigidbody.object_add()
    body = ball.rigid_body
    body.collision_shape, body.restitution, body.linear_damping = "SPHERE", 0.6, 0
    key(ball, "rigid_body.kinematic", {10: 1, 11: 0}, "CONSTANT")
    height = baked(ball).heads[:, 0, 2] - 0.2
    assert height[:11] == pytest.approx(1, abs=1e-3)
    assert height[27:].max() == pytest.approx(0.6**2, rel=0.06)
    assert list(scene.rigidbody_world.collection.objects) == [ball]


def test_two_characters_stay_out_of_each_other(solver):
    runner, other = person(50, "run"), person(50, name="Other", at=(0.1, -2.5, 0))
    floor()
    report = sinew.bake()
    a, b = (play(obj.sinew.physics_rig, skin=True) for obj in (runner, other))
    assert b.head("hips")[:, 1].min() < -2.6
    assert report.penetration.value < 0.015
    assert max(shots.overlap(runner, other, frame) for frame in range(20, 50, 2)) < 0.015
    assert np.abs(np.diff(a.heads, axis=0)).max() * 30 < 15


@pytest.mark.parametrize(("kind", "way"), [("WIND", 1), ("FORCE", 1), ("HARMONIC", -1)])
def test_a_field_moves_a_loose_body(solver, kind, way):
    armature = rod(60)
    sinew.set_bones(armature, "arm", looseness=1)
    bpy.ops.object.effector_add(type=kind, location=(-1, 0, 1.75), rotation=(0, np.pi / 2, 0))
    bpy.context.object.field.strength = 5
    assert way * baked(armature).axis("arm")[-1, 0] > 0.02


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("frames", [22, 23])
def test_a_loop_has_no_seam(solver, in_place, frames):
    armature = person(frames, "run", in_place=in_place)
    floor()
    source = play(armature)
    sinew.use_profile(armature, "SECONDARY")
    armature.sinew.loop = True
    result = baked(armature)
    assert result.apart(source).max() > 0.02
    travel = np.array([0, -2.2 * (not in_place), 0])
    if frames == 23:
        assert np.abs(result.heads[-1] - travel - result.heads[0]).max() < 0.001
    twice = np.concatenate([result.heads[:22], result.heads[:22] + travel])
    changes = np.linalg.norm(np.diff(twice, 2, axis=0), axis=-1).max(1)
    assert changes[20:22].max() <= jerks(result).max() + 1e-5


@pytest.mark.parametrize("cut", [2, 12])
def test_a_jump_to_another_place_is_a_cut(solver, cut):
    armature = person(36, "walk")
    key(armature, "location", {1: (0, 0, 0), cut: (0, -6, 0)}, "CONSTANT")
    floor()
    wall(-3)
    wall(-7)
    result, source = baked(armature, skin=True), play(armature)
    assert result.apart(source)[:14].max() < 0.002
    assert -7.01 < result.skin[..., 1].min() < -6.97


@pytest.mark.parametrize("kind", ["collection", "nodes"])
def test_instances_collide(scene, kind):
    armature, slab = person(36, "walk"), wall(-0.5)
    if kind == "collection":
        scene.collection.objects.unlink(slab)
        holder = empty(at=(0, -0.3, 0))
        holder.instance_type, holder.sinew.is_collider = "COLLECTION", True
        holder.instance_collection = bpy.data.collections.new("Set")
        holder.instance_collection.objects.link(slab)
    else:
        tree = bpy.data.node_groups.new("Instance", "GeometryNodeTree")
        for way in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        kinds = ("NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput")
        for before, after in pairwise([tree.nodes.new(name) for name in kinds]):
            tree.links.new(before.outputs[0], after.inputs[0])
        slab.modifiers.new("Nodes", "NODES").node_group = tree
        slab.location.y -= 0.3
    assert baked(armature, skin=True).skin[..., 1].min() == pytest.approx(-0.8, abs=0.01)


def test_a_skin_that_is_marked_with_the_set_is_no_collider(scene):
    armature = person(12, "walk")
    armature.children[0].sinew.is_collider = True
    result = baked(armature, skin=True)
    assert np.abs(result.skin - play(armature, skin=True).skin).max() < 0.002


def test_a_foot_stays_put_on_ground_that_is_higher_than_animated(scene):
    armature, step = person(60), box((0.02, -0.4, -0.3), (0.4, 0.3, 0))
    floor()
    key(step, "location", {5: (0.21, -0.05, -0.15), 25: (0.21, -0.05, 0.05)}, "BEZIER")
    result = baked(armature)
    foot = result.head("foot.L")
    assert foot[-1] - foot[0] == pytest.approx((0, 0, 0.2), abs=0.01)
    assert jerks(result)[-20:].max() < 0.003


def test_a_lift_carries_a_standing_character_up_and_down(solver):
    armature, lift = person(110), box((-1, -1, -0.3), (1, 1, 0))
    armature.sinew.reflexes = True
    stops = {5: -0.15, 40: 0.85, 60: 0.85, 95: -0.15}
    key(lift, "location", {frame: (0, 0, z) for frame, z in stops.items()}, "BEZIER")
    rise = (baked(armature).head("hips") - play(armature).head("hips"))[:, 2]
    assert rise[[58, -1]] == pytest.approx((1, 0), abs=0.02)
    assert np.abs(rise - play(lift).heads[:, 0, 2] - 0.15).max() < 0.2


def test_a_walker_climbs_a_ramp(scene):
    armature = person(110, "walk")
    armature.sinew.reflexes = armature.sinew.keep_timing = True
    sheet([(1, 0), (-0.8, 0), (-5.8, 0.5)])
    hips, animated = baked(armature).head("hips")[-1], play(armature).head("hips")[-1]
    assert hips - animated == pytest.approx((0, 0, -0.1 * (animated[1] + 0.8)), abs=0.07)
