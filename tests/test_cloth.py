"""Skirts, capes and hair meet their own body, and flesh jiggles."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
import rigging
import shots
from mathutils import Quaternion
from mathutils.bvhtree import BVHTree
from rigging import key_turn, part

import sinew
from sinew.addon import demos, presets
from sinew.addon.demos import motion
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.demos.meshes import ball, box
from sinew.addon.demos.rigging import Bone, Part, add_armature, add_skin
from sinew.addon.demos.skirt import SKIRT, build_skirted
from sinew.addon.errors import SinewError
from sinew.addon.progress import finish
from sinew.addon.scene.read.reading import read_shot

pytestmark = pytest.mark.usefixtures("scene")

LEGS = ("thigh.L", "thigh.R", "shin.L", "shin.R")


def animated(armature, frames, action):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    getattr(motion, action)(armature, frames)
    sinew.setup(armature, reflexes=False)
    return armature


def skirted(frames, action="run", **settings):
    armature = animated(build_skirted(bpy.context.scene), frames, action)
    sinew.set_bones(armature, SKIRT, is_body=True, looseness=0.6, **settings)
    return armature


def strips(name, parent, xs, y, heights, width):
    """Bones and skin of flat chains that hang side by side."""
    bones, parts = {}, []
    for column, x in enumerate(xs):
        above = parent
        for row, (top, bottom) in enumerate(pairwise(heights)):
            bone = f"{name}.{column}.{row}"
            bones[bone], above = Bone(above, (x, y, top), (x, y, bottom)), bone
            shape = box((width, 0.01, top - bottom - 0.02), (x, y, (top + bottom) / 2))
            parts.append(Part(shape, {bone: 1.0}, dark=True))
    return bones, parts


def through(armature, played):
    """(frames,): how far the skin of a leg is beyond the dark cloth, seen from the leg's bone."""
    skin = armature.children[0]
    faces = [face.vertices[:] for face in skin.data.polygons if face.material_index]
    depths = np.zeros(len(played.skin))
    for name in LEGS:
        group = skin.vertex_groups[name].index
        own = [v.index for v in skin.data.vertices if any(g.group == group for g in v.groups)]
        for row, points in enumerate(played.skin):
            cloth = BVHTree.FromPolygons(points.tolist(), faces)
            head, axis = played.head(name)[row], played.axis(name)[row]
            for point in points[own[::3]]:
                start = head + axis * max((point - head) @ axis, 0)
                length = np.linalg.norm(point - start)
                if (hit := cloth.ray_cast(start, point - start, length)[3]) is not None:
                    depths[row] = max(depths[row], length - hit)
    return depths


def cloth_of(armature):
    character = finish(read_shot(bpy.context.scene, np.inf)).shot.characters[0]
    return character.cloth, np.array(character.bodies.names)


@pytest.mark.parametrize("link", [pytest.param(0.0, marks=pytest.mark.slow), 0.5])
def test_a_runners_legs_stay_in_a_loose_skirt_from_the_first_frame(solver, link):
    armature = skirted(12, link=link)
    before, after = shots.play(armature, skin=True), shots.baked(armature, skin=True)
    assert through(armature, before).min() > 0.04
    assert through(armature, after).max() < 0.015
    assert after.apart(before, "foot.L", "foot.R", "hand.L", "hand.R", "head").max() < 0.015


@pytest.mark.slow
def test_never_leaves_the_legs_through_it():
    armature = skirted(6, pushed="NEVER")
    assert through(armature, shots.baked(armature, skin=True)).min() > 0.03


@pytest.mark.slow
def test_always_pushes_a_stiff_skirt():
    armature = skirted(6, pushed="ALWAYS")
    sinew.set_bones(armature, SKIRT, looseness=0.0)
    assert through(armature, shots.baked(armature, skin=True)).max() < 0.015


def test_loose_limbs_and_what_nothing_enters_are_no_cloth():
    hair = strips("hair", "head", [0], 0.16, [1.7, 1.6, 1.5], 0.05)
    armature = animated(build_mannequin(bpy.context.scene, "Runner", *hair), 12, "run")
    sinew.use_profile(armature, "DRUNK")
    sinew.set_bones(armature, hair[0], is_body=True, looseness=0.6)
    assert cloth_of(armature)[0] is None


def test_a_skirt_is_sewn_in_a_ring():
    cloth, names = cloth_of(skirted(2, link=1.0))
    ring = {
        frozenset({f"skirt.{chain}.{row}", f"skirt.{chain % 8 + 1}.{row}"})
        for chain in range(1, 9)
        for row in (1, 2, 3)
    }
    assert set(map(frozenset, names[cloth.seams.bodies])) == ring


@pytest.mark.slow
def test_heels_kick_a_cape_and_cannot_slip_between_linked_strips():
    bones, parts = strips("cape", "chest", [-0.3, -0.1, 0.1, 0.3], 0.16, [1.45, 1, 0.6, 0.2], 0.19)
    armature = animated(build_mannequin(bpy.context.scene, "Hero", bones, parts), 12, "run")
    sinew.only_these(armature, bones)
    before, widths = shots.play(armature), []
    for link in (0.0, 1.0):
        sinew.set_bones(armature, bones, link=link)
        after = shots.baked(armature, skin=True)
        ends = [after.head(bone) + 0.4 * after.axis(bone) for bone in list(bones)[2::3]]
        widths.append(np.linalg.norm(np.diff(ends, axis=0), axis=-1).max())
        assert after.apart(before, "cape.1.2", "cape.2.2").max() > 0.08
    assert through(armature, after).max() < 0.015
    assert widths[1] < 0.4 < widths[0]  # a linked strip's shape is 0.4 wide


def test_a_link_to_nothing_is_refused():
    armature = shots.rod(3)
    sinew.set_bones(armature, "arm", link=1.0)
    before = shots.inventory()
    with pytest.raises(SinewError, match=r'"arm" of "Rod" has no neighbor'):
        sinew.bake()
    assert shots.inventory() == before


def test_jiggle_lags_as_a_weight_on_a_spring(solver):
    armature, hertz, acceleration = shots.rod(24, width=0.3), 3.0, 4.0
    frames, fps = np.arange(1, 25), bpy.context.scene.render.fps
    heights = acceleration * (np.maximum(frames - 4, 0) / fps) ** 2 / 2
    shots.key(armature, "location", {f: (0, 0, z) for f, z in zip(frames, heights, strict=True)})
    spring = {"use_custom_motor": True, "frequency": hertz, "damping_ratio": 0.8}
    sinew.set_bones(armature, "arm", jiggle=1.0, **spring)
    lag = (shots.play(armature).head("arm") - shots.baked(armature).head("arm"))[:, 2]
    assert np.abs(lag[:4]).max() < 1e-4
    assert lag[18:22] == pytest.approx(acceleration / (2 * np.pi * hertz) ** 2, rel=0.02)


@pytest.mark.slow
def test_a_belly_bounces_within_its_travel_and_comes_to_rest_after_a_fall():
    bones = {"belly": Bone("spine", (0, -0.05, 1.12), (0, -0.2, 1.12))}
    parts = [Part(ball(0.1, (0, -0.12, 1.12)), {"belly": 1.0})]
    armature = animated(build_mannequin(bpy.context.scene, "Ogre", bones, parts), 80, "run")
    sinew.set_bones(armature, "belly", is_body=True, looseness=0.6, jiggle=0.4)
    shots.floor()
    shots.go_limp(armature, 20)
    played = shots.baked(armature, skin=True)
    spine, belly = (played.matrices[:, played.names.index(name)] for name in ("spine", "belly"))
    places = np.linalg.solve(spine, belly)[:, :3, 3]
    moved = np.linalg.norm(places - places[0], axis=1)
    assert 0.015 < moved[:20].max() <= moved.max() < 0.041
    assert moved[-1] < 0.003
    assert played.skin[..., 2].min() > -0.01


def test_a_preset_keeps_them(tmp_path):
    armature = shots.rod(3)
    sinew.set_bones(armature, "arm", pushed="NEVER", link=0.5, jiggle=0.25)
    presets.save_preset(armature, tmp_path / "rod.json")
    sinew.set_bones(armature, "arm", pushed="AUTO", link=0.0, jiggle=0.0)
    presets.load_preset(armature, tmp_path / "rod.json")
    own = armature.pose.bones["arm"].sinew
    assert (own.pushed, own.link, own.jiggle) == ("NEVER", 0.5, 0.25)


def test_a_fallen_head_lies_on_the_hair_that_it_carries():
    hero, scene = shots.person(24), bpy.context.scene
    hero.rotation_euler.x, hero.location.z, hero.sinew.strength = -np.pi / 2, 0.25, 0
    bones = {"bun": Bone("", (0, 0.1, 1.66), (0, 0.2, 1.66))}
    hair = add_armature(scene, "Hair", bones)
    add_skin(scene, hair, [Part(ball((0.12, 0.06, 0.06), (0, 0.12, 1.66)), {"bun": 1.0})])
    hair.parent, hair.parent_type, hair.parent_bone = hero, "BONE", "head"
    bpy.context.view_layer.update()
    hair.matrix_world = hero.matrix_world
    sinew.setup(hair, reflexes=False)
    sinew.set_bones(hair, "bun", mode="KEYFRAMED")
    shots.floor()
    assert shots.baked(hair, skin=True).skin[..., 2].min() == pytest.approx(0, abs=0.01)


@pytest.mark.slow
def test_the_demo_keeps_the_legs_in_the_skirt_of_an_untouched_runner(scene):
    assert not demos.build("skirt", scene).warnings
    runner, scene.frame_end = scene.objects["Runner"], 45
    after = shots.play(runner.sinew.physics_rig, skin=True)
    assert through(runner, after).max() < 0.015
    assert after.apart(shots.play(runner), "foot.L", "foot.R", "head").max() < 0.001


def raised(armature, bones, degrees, frames):
    """Turned forward over so many frames, and then held."""
    shares = np.clip(np.arange(bpy.context.scene.frame_end) / frames, 0, 1)
    angles = np.radians(degrees) * shares**2 * (3 - 2 * shares)
    for bone in bones:
        key_turn(armature, bone, [Quaternion((1, 0, 0), -angle) for angle in angles])


@pytest.mark.slow
@pytest.mark.parametrize("link", [0.0, 0.5])
def test_a_skirt_lies_still_on_a_sitters_lap(scene, link):
    scene.frame_end, armature = 60, build_skirted(scene)
    raised(armature, LEGS[:2], 90, 15)
    raised(armature, LEGS[2:], -90, 15)
    sinew.only_these(armature, SKIRT)
    sinew.set_bones(armature, SKIRT, link=link)
    after = shots.baked(armature, skin=True)
    assert np.abs(np.diff(after.skin[-8:], axis=0)).max() < 0.003
    for bone in ("skirt.1.3", "skirt.8.3"):
        assert after.head(bone)[-1, 2] < 1.08 and after.head(bone)[-1, 1] < -0.4
    assert through(armature, after)[-1] < 0.015


@pytest.mark.parametrize("step", [0.2, 0.3])
def test_a_single_leg_pushes_a_loose_flap(scene, step):
    scene.frame_end, flap = 16, [f"flap{at}" for at in range(3)]
    parts = {
        "hips": part(None, (0, 0, 1), (0, 0, 1.2), 0.13),
        "thigh": part("hips", (0, 0, 0.95), (0, 0, 0.6), 0.07),
        "shin": part("thigh", (0, 0, 0.6), (0, 0, 0.25), 0.05),
    }
    for at, parent in enumerate(["hips", *flap[:2]]):
        parts[flap[at]] = part(parent, *((0, -0.17, 1 - step * end) for end in (at, at + 1)), 0.04)
    armature = rigging.add_armature("Leg", parts)
    rigging.add_skin(armature, parts)
    raised(armature, ["thigh"], 70, 15)
    sinew.only_these(armature, flap)
    after = shots.baked(armature)
    assert after.apart(shots.play(armature), "flap2").max() > 0.25
