"""Takes, Clear and a new bake lose nothing that the user made, in this scene or in another."""

import json

import bpy
import numpy as np
import pytest
from shots import box, floor, go_limp, key, person, play
from sidebar import activate

import sinew
from sinew.addon.files.gltf import document_of
from sinew.addon.scene import cast
from sinew.addon.scene.curves import curves_of


def shoved():
    hero = person(8)
    floor()
    hit = sinew.add_hit(hero, "chest", 2, (0, 1, 0), 5)
    sinew.bake()
    return hero, hit


def motion(source):
    return play(source.sinew.physics_rig).matrices


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def as_release_1_left_it(scene):
    own = scene.sinew
    own.links.clear()
    for holder in (own, *own.takes):
        made = json.loads(holder.recipe)
        del made["fps"], made["spacing"]
        holder.recipe = json.dumps(made)
    own.version = 1


def full_copy(scene, tmp_path):
    bpy.ops.scene.new(type="FULL_COPY")
    return bpy.context.scene


def appended(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "other.blend")) as (_, wanted):
        wanted.scenes = [scene.name]
    bpy.context.window.scene = wanted.scenes[0]
    bpy.context.evaluated_depsgraph_get()  # on Blender 4.5, this makes it the one that plays
    return wanted.scenes[0]


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("copied", [full_copy, appended])
def test_a_take_in_a_copy_of_the_scene_leaves_the_first_alone(scene, tmp_path, copied, is_old):
    hero, hit = shoved()
    first = motion(hero)
    if is_old:
        as_release_1_left_it(scene)
    copy = copied(scene, tmp_path)
    (twin,), (twin_hit,) = cast.characters(copy), cast.hits(copy)
    hero.sinew.mass, hit.sinew.hit.speed, twin_hit.sinew.hit.speed = 90, 9, 1
    assert sinew.restore_take(twin, sinew.keep_take(twin)) == []
    assert (hero.sinew.mass, hit.sinew.hit.speed, hit.users_scene) == (90, 9, (scene,))
    assert cast.hits(copy) == [twin_hit] and twin_hit.sinew.hit.speed == 5
    sinew.bake(copy)
    assert np.allclose(motion(twin), first, atol=1e-5)


def test_a_stored_take_that_points_into_another_scene_is_mended(scene, tmp_path):
    hero, hit = shoved()
    sinew.keep_take(hero, "A")
    copy = full_copy(scene, tmp_path)
    (twin,), (twin_hit,) = cast.characters(copy), cast.hits(copy)
    for link in copy.sinew.takes["A"].links:
        link.block = bpy.data.objects[link.name.partition(":")[2]]
    as_release_1_left_it(copy)
    hit.sinew.hit.speed = twin_hit.sinew.hit.speed = 9
    assert sinew.restore_take(twin, "A") == []
    assert (hit.sinew.hit.speed, twin_hit.sinew.hit.speed) == (9, 5)


def test_restoring_keys_leaves_another_scene_that_plays_the_same_action(scene):
    hero, _ = shoved()
    sinew.keep_take(hero, "A")
    go_limp(hero, 4)
    twin = hero.copy()
    bpy.data.scenes.new("Other").collection.objects.link(twin)
    sinew.restore_take(hero, "A")
    paths = [{curve.data_path for curve in curves_of(obj)} for obj in (hero, twin)]
    assert paths[1] - paths[0] == {"sinew.strength"}


@pytest.mark.parametrize("is_old", [False, True])
def test_a_take_outlasts_renaming_after_the_file_was_reopened(scene, tmp_path, is_old):
    first = motion(shoved()[0])
    if is_old:
        as_release_1_left_it(scene)
    scene = reopen(tmp_path / "shot.blend")
    (hero,), (hit,) = cast.characters(scene), cast.hits(scene)
    hero.name, hit.name = "Hero", "Mannequin"
    assert sinew.restore_take(hero, sinew.keep_take(hero)) == []
    assert cast.hits(scene) == [hit] and hit.sinew.hit.character == hero
    sinew.bake()
    assert np.allclose(motion(hero), first, atol=1e-5)


@pytest.mark.parametrize("in_strip", [False, True])
def test_clearing_a_linked_duplicate_leaves_the_keys_of_the_original(scene, in_strip):
    hero = person(6)
    go_limp(hero, 3)
    if in_strip:
        hero.animation_data.nla_tracks.new().strips.new("Fall", 1, hero.animation_data.action)
        hero.animation_data.action = None
    sinew.bake()
    twin, report = hero.copy(), scene.sinew.report
    scene.collection.objects.link(twin)
    sinew.clear(twin)
    assert "sinew.strength" in {curve.data_path for curve in curves_of(hero, nla=True)}
    assert cast.physics_rig(hero) and scene.sinew.report == report
    sinew.clear(hero)
    assert "sinew.strength" not in {curve.data_path for curve in curves_of(hero, nla=True)}


@pytest.mark.parametrize("layer", [False, True])
def test_after_apply_and_clear_a_bake_simulates_what_the_rig_plays(scene, layer, capfd):
    hero, _ = shoved()
    animated = play(hero)
    sinew.apply(hero, layer=layer)
    twin, applied = hero.copy(), play(hero)
    activate(hero)
    bpy.ops.sinew.clear()
    assert "still plays the applied result" in capfd.readouterr().out
    assert play(hero).apart(applied).max() == 0 < 0.05 < applied.apart(animated).max()
    bpy.data.objects["Floor"].sinew.is_collider = False
    sinew.setup(hero, reflexes=False)
    twin.location.x += 5
    scene.collection.objects.link(twin)
    sinew.bake()
    assert play(hero.sinew.physics_rig).apart(applied).max() < 0.002
    assert play(twin.sinew.physics_rig).apart(play(twin)).max() > 0.05  # it is still applied


def by_a_key(rig):
    key(rig, 'pose.bones["head"].location', {1: (0, 0, 0), 8: (0.3, 0, 0)})


def by_a_track(rig):
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new("Result", 1, animation.action)
    animation.action = None
    by_a_key(rig)
    animation.nla_tracks.new().strips.new("Nod", 1, animation.action).blend_type = "COMBINE"
    animation.action = None


def by_a_constraint(rig):
    rig.pose.bones["head"].constraints.new("DAMPED_TRACK").target = bpy.data.objects["Floor"]


def by_a_pose(rig):
    rig.pose.bones["head"].scale = (2, 2, 2)


@pytest.mark.parametrize("edit", [by_a_key, by_a_track, by_a_constraint, by_a_pose])
def test_edited_motion_is_kept_as_a_take(scene, edit):
    hero, _ = shoved()
    plain = motion(hero)
    edit(hero.sinew.physics_rig)
    edited = motion(hero)
    assert np.abs(edited - plain).max() > 0.1
    assert 'kept as the take "Edited 1"' in str(sinew.bake())
    assert (motion(hero) == plain).all()
    sinew.show_take(hero, "Edited 1")
    assert np.allclose(motion(hero), edited, atol=1e-4)
    assert "take" not in str(sinew.bake()) and sinew.list_takes(hero) == ["Edited 1"]


def test_showing_a_take_keeps_edits_first_and_plays_none_of_them(scene, tmp_path):
    hero, _ = shoved()
    plain = motion(hero)
    sinew.keep_take(hero, "A")
    (hero,) = cast.characters(reopen(tmp_path / "shot.blend"))
    sinew.show_take(hero, "A")
    assert sinew.list_takes(hero) == ["A"]
    by_a_track(hero.sinew.physics_rig)
    sinew.show_take(hero, "A")
    assert sinew.list_takes(hero) == ["A", "Edited 1"] and (motion(hero) == plain).all()


def test_an_edit_to_a_result_of_release_1_is_kept(scene, tmp_path):
    del shoved()[0].sinew.physics_rig["_sinew_motion"]
    as_release_1_left_it(scene)
    (hero,) = cast.characters(reopen(tmp_path / "shot.blend"))
    by_a_key(hero.sinew.physics_rig)
    sinew.bake()
    assert sinew.list_takes(hero) == ["Edited 1"]


def test_variations_keep_an_edited_result(scene):
    hero, _ = shoved()
    by_a_key(hero.sinew.physics_rig)
    sinew.vary(hero, 1)
    assert sinew.list_takes(hero) == ["Edited 1", "Take 1"]


@pytest.mark.parametrize("fps", [60, 15])
def test_a_take_is_exported_at_its_own_length(scene, tmp_path, fps):
    hero, _ = shoved()
    scene.frame_end = 9
    sinew.bake()
    sinew.keep_take(hero)
    scene.render.fps = fps
    sinew.export(hero, tmp_path / "hero.glb")
    document = document_of(tmp_path / "hero.glb")
    times = (document["accessors"][s["input"]] for s in document["animations"][0]["samplers"])
    assert max(each["max"][0] for each in times) == pytest.approx(8 / 30, abs=1e-4)


def test_what_is_newer_than_a_take_plays_its_animation_in_it(scene):
    hero, _ = shoved()
    sinew.keep_take(hero, "A")
    crate = box((2, 0, 1), (2.2, 0.2, 1.2), "Crate", is_prop=True)
    walker = person(8, "walk", "Walker", (4, 0, 0))
    go_limp(walker, 2)
    sinew.bake()
    fallen = motion(crate)
    sinew.keep_take(hero, "B")
    sinew.show_take(hero, "A")
    for source in (crate, walker):
        assert np.allclose(motion(source), play(source).matrices, atol=1e-4)
    sinew.show_take(hero, "B")
    assert (motion(crate) == fallen).all() and sinew.list_takes(hero) == ["A", "B"]


def test_a_take_plays_without_a_prop_that_was_unticked(scene, tmp_path):
    crate = box((2, 0, 1), (2.2, 0.2, 1.2), "Crate", is_prop=True)
    hero, hit = shoved()
    kept = motion(hero)
    sinew.keep_take(hero, "A")
    crate.sinew.is_prop, hit.sinew.hit.speed = False, 1
    sinew.bake()
    sinew.show_take(hero, "A")
    assert (motion(hero) == kept).all()
    sinew.export(hero, tmp_path / "hero.glb")
    assert (tmp_path / "hero.glb").stat().st_size > 10_000
