"""Takes and variations: what is kept, what is put back, and what is left alone."""

import json
import math
from itertools import combinations

import bpy
import numpy as np
import pytest
from shots import box, empty, floor, inventory, key, person, play
from sidebar import activate, press, sidebar

import sinew
from sinew.addon.processes import pool
from sinew.addon.scene import recipe
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.curves import assign
from sinew.addon.takes import varying


def shoved(frames=8, speed=5.0):
    hero = person(frames)
    floor()
    return hero, sinew.add_hit(hero, "chest", 2, (0, 1, 0), speed)


def motion(source):
    return play(source.sinew.physics_rig).matrices


def test_a_take_covers_the_shot_and_outlasts_bakes_renaming_and_saving(scene, tmp_path):
    hero, hit = shoved()
    crate = box((2, 0, 1), (2.2, 0.2, 1.2), "Crate", is_prop=True)
    sinew.bake()
    kept = motion(hero), motion(crate)
    assert sinew.keep_take(hero, 'A "1"') == 'A "1"'
    bpy.data.objects.remove(hit)
    crate.location.z += 1
    sinew.bake()
    assert sinew.keep_take(hero) == "Take 1" and not np.allclose(motion(hero), kept[0], atol=0.01)
    hero.name = "Hero"
    sinew.rename_take(hero, 'A "1"', "Shove")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    hero, crate = bpy.data.objects["Hero"], bpy.data.objects["Crate"]
    assert sinew.list_takes(hero) == ["Shove", "Take 1"]
    rig, unhit = hero.sinew.physics_rig, motion(hero)
    sinew.show_take(hero, "Shove")
    assert hero.sinew.physics_rig == rig
    assert (motion(hero) == kept[0]).all() and (motion(crate) == kept[1]).all()
    assign(rig, bpy.data.actions["Take 1 (Mannequin)"])  # as a user without Sinew would
    assert np.allclose(motion(hero), unhit, atol=1e-5)


def test_a_take_puts_back_what_made_it_and_not_what_was_set_since(scene):
    hero, hit = shoved()
    key(hero, "sinew.strength", {3: 1, 6: 0.4})
    sinew.bake()
    kept = motion(hero)
    hit.sinew.hit.speed, hero.name = 1, "Hero"
    sinew.keep_take(hero, "A")
    bpy.data.objects.remove(hit)
    other = sinew.add_hit(hero, "head", 3)
    key(hero, "sinew.strength", {1: 0.2})
    sinew.set_bones(hero, "head", frame=2, looseness=1.0)
    scene.sinew.quality = "DRAFT"
    for _ in range(2):
        assert sinew.restore_take(hero, "A") == []
    sinew.bake()
    assert np.allclose(motion(hero), kept, atol=1e-5)
    assert other.users_scene and len(recipe.cues(scene)) == 1


def test_a_ghost_plays_beside_the_result_and_deleting_leaves_nothing(scene):
    hero, hit = shoved()
    sinew.bake()
    before, kept, seen = inventory(), motion(hero), fingerprints.of_shot(scene)
    sinew.keep_take(hero, "A")
    sinew.ghost_take(hero, "A")
    assert fingerprints.of_shot(scene) == seen  # or Live would bake over it
    hit.sinew.hit.speed = 0
    assert not sinew.bake().warnings
    ghost = bpy.data.objects["Mannequin Ghost"]
    assert (play(ghost).matrices == kept).all() and not np.allclose(motion(hero), kept, atol=0.01)
    assert ghost.children and all(skin.hide_render for skin in ghost.children)
    for skin in ghost.children:
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        used = {shown.materials[face.material_index] for face in shown.polygons}
        assert skin.visible_get() and [paint.diffuse_color[3] < 0.5 for paint in used] == [True]
    sinew.show_take(hero, "A")
    sinew.delete_take(hero, "A")
    assert inventory() == before and (motion(hero) == kept).all()
    sinew.ghost_take(hero, sinew.keep_take(hero))
    sinew.clear(hero)
    assert not scene.sinew.takes and not [o for o in scene.objects if o.sinew.source]


def test_a_seed_repeats_its_takes_and_the_settings_stay(scene):
    hero, hit = shoved(6)
    key(hit, "sinew.hit.speed", {1: 5, 5: 6})
    key(hero, "sinew.strength", {1: 1, 5: 0.5})
    hero.sinew.ignore = bpy.data.collections.new("Ignored")
    scene.frame_set(1)
    before = recipe.capture(scene)
    names = sinew.vary(hero, 2, seed=3) + sinew.vary(hero, 1, seed=3) + sinew.vary(hero, 1, seed=4)
    assert recipe.capture(scene) == before and names == sinew.list_takes(hero)
    first, second, again, other = (sinew.show_take(hero, name) or motion(hero) for name in names)
    assert (first == again).all()
    assert min(np.abs(first - second).max(), np.abs(first - other).max()) > 0.01
    sinew.restore_take(hero, names[1])
    sinew.bake()
    assert np.allclose(motion(hero), second, atol=1e-5)


def test_the_compass_shoves_each_way_and_a_mark_ranks_the_takes(scene):
    hero, hit = shoved(6)
    carrier = empty()
    carrier.rotation_euler.x, carrier.scale = 1, (2, 2, 2)
    bpy.context.view_layer.update()
    hit.parent, hit.matrix_parent_inverse = carrier, carrier.matrix_world.inverted()
    names = sinew.vary(hero, 4, amount=0, compass=True, mark=empty("Mark", (0.3, -1, 0)))
    assert names == sinew.list_takes(hero) == ["Take 3", "Take 4", "Take 2", "Take 1"]
    for quarter, name in enumerate(sorted(names), 1):
        sinew.show_take(hero, name)
        played = play(hero.sinew.physics_rig)
        x, y, _ = np.diff(played.heads[[0, -1], played.names.index("chest")], axis=0)[0]
        assert abs(math.remainder(math.atan2(y, x) - quarter * math.pi / 2, math.tau)) < 0.4


def test_a_blast_circles_the_character_and_is_remembered(scene):
    hero = person(5)
    blast = sinew.add_blast((0, -1, 1), 2)
    names = sinew.vary(hero, 2, amount=0.1, compass=True)
    ends = [sinew.show_take(hero, name) or motion(hero)[-1] for name in names]
    assert ends[0][:, 1, 3].mean() > 0.1 and ends[1][:, 1, 3].mean() < -0.1
    bpy.data.objects.remove(blast)
    sinew.restore_take(hero, names[1])
    sinew.bake()
    assert np.allclose(motion(hero)[-1], ends[1], atol=1e-5)


def test_a_take_remembers_a_hold_and_its_rope(scene):
    hero = person(5)
    hero.sinew.strength = 0
    hold = sinew.add_hold(hero, "hand.L", empty("Hook", (0.5, 0, 3)), 1, length=2.5)

    def rope():
        scene.frame_set(5)
        (curve,) = [obj for obj in scene.objects if obj.sinew.hold.rope_of]
        return [point.co[:] for point in curve.data.splines[0].points]

    sinew.bake()
    kept = rope()
    sinew.keep_take(hero, "A")
    hold.sinew.hold.length = 3.5
    sinew.bake()
    assert not np.allclose(rope(), kept, atol=0.01)
    sinew.show_take(hero, "A")
    assert np.allclose(rope(), kept, atol=1e-5)
    bpy.data.objects.remove(hold)
    sinew.restore_take(hero, "A")
    sinew.bake()
    assert np.allclose(rope(), kept, atol=1e-5)


@pytest.mark.parametrize("is_baked", [False, True])
def test_cancelled_variations_leave_the_scene_as_it_was(scene, is_baked):
    hero, _ = shoved(4)
    if is_baked:
        sinew.bake()
    kept = is_baked and motion(hero)
    before = inventory(), recipe.capture(scene), scene.sinew.report
    steps = varying.vary_steps(hero, 2, 0, 0.3, False, None)
    next(share for share in steps if share > 0.6)
    steps.close()
    assert (inventory(), recipe.capture(scene), scene.sinew.report) == before
    assert not scene.sinew.takes and (not is_baked or (motion(hero) == kept).all())


def test_the_sidebar_keeps_varies_and_exports_and_undo_brings_a_take_back(scene, tmp_path):
    hero = activate(shoved(4)[0])
    sinew.bake()
    scene.sinew.variations.count = 1
    assert press(sidebar()["Takes"], "Keep Take") == {"FINISHED"}
    assert press(sidebar()["Takes"], "Bake Variations") == {"FINISHED"}
    assert bpy.ops.sinew.rename_take(new_name="Best") == {"FINISHED"}
    assert bpy.ops.sinew.ghost_take(take="Take 1") == {"FINISHED"}
    assert sinew.list_takes(hero) == ["Take 1", "Best"] and scene.sinew.takes[0].is_ghost
    best = motion(hero)
    activate(hero, "head")
    assert bpy.ops.sinew.export(filepath=str(tmp_path / "out.glb")) == {"FINISHED"}
    assert (tmp_path / "out.glb").is_file() and bpy.context.mode == "POSE"
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.ed.undo_push()
    assert bpy.ops.sinew.delete_take() == {"FINISHED"}
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    hero = bpy.data.objects["Mannequin"]
    assert bpy.ops.sinew.show_take(take="Take 1") == {"FINISHED"}
    assert bpy.ops.sinew.apply_take(take="Best") == {"FINISHED"}
    assert np.allclose(play(hero).matrices, best, atol=2e-3)


def test_mistakes_are_named(scene, tmp_path):
    hero = person(3)

    def refused(words, work, *arguments):
        with pytest.raises(sinew.SinewError, match=words):
            work(hero, *arguments)

    refused("Bake first", sinew.keep_take, "A")
    refused("Bake first", sinew.export, tmp_path / "out.glb")
    refused("Add a hit", sinew.vary, 2)
    refused("Add a hit", sinew.land_on, empty())
    refused("1 or more", sinew.vary, 0)
    sinew.bake()
    scene.sinew.recipe = ""  # as in a file of release 1.0
    sinew.keep_take(hero, "A")
    sinew.keep_take(hero, "B")
    assert json.loads(scene.sinew.takes["A"].recipe)["frames"] == [1, 3]
    refused("Use one of: A, B", sinew.show_take, "C")
    refused("already", sinew.rename_take, "A", "B")
    refused("1 to 63", sinew.keep_take, "x" * 64)
    refused(r"\.glb, \.fbx", sinew.export, tmp_path / "out.obj")
    refused("one clip", sinew.export, tmp_path / "out.bvh")
    hero.data.bones["head"].name = "skull"
    refused('"head" of "Mannequin"', sinew.show_take, "A")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_search_lands_a_shove_on_its_mark(scene):
    hero, _ = shoved(45, speed=9)
    hero.sinew.knock_down = True
    mark, before = empty("Mark", (0.9, 0.6, 0)), recipe.capture(scene)
    landing = sinew.land_on(hero, mark)
    assert recipe.capture(scene) == before and sinew.list_takes(hero) == [landing.take]
    played = play(hero.sinew.physics_rig)
    miss = np.linalg.norm(played.heads[-1, played.names.index("hips"), :2] - (0.9, 0.6))
    assert miss == pytest.approx(landing.miss, abs=1e-4) and miss <= 0.1 and landing.bakes <= 60


@pytest.mark.slow
def test_a_trip_varies_without_a_hit_and_alike_on_two_cores(scene, monkeypatch):
    hero = person(50, "run")
    hero.sinew.reflexes = hero.sinew.knock_down = True
    floor()
    with pytest.raises(sinew.SinewError, match="would be the same"):
        sinew.vary(hero, 2)
    assert not sinew.list_takes(hero)
    box((-1, -1.55, 0), (1, -1.5, 0.32), "Bar")
    takes = [sinew.show_take(hero, name) or motion(hero) for name in sinew.vary(hero, 3)]
    assert min(np.abs(a - b)[..., :3, 3].max() for a, b in combinations(takes, 2)) > 0.1
    assert not any(obj.sinew.hit.character for obj in bpy.data.objects)
    monkeypatch.setenv("SINEW_CORES", "2")
    monkeypatch.setattr(pool, "_WORTH_A_CHILD", 0)
    steps, most = varying.vary_steps(hero, 3, 0, 0.3, False, None, patience=0.01), 0
    for _ in steps:
        most = max(most, sum(child.is_taken for child in pool._children))
    pool.dismiss()
    again = [sinew.show_take(hero, name) or motion(hero) for name in sinew.list_takes(hero)[3:]]
    assert most == 2 and np.array_equal(again, takes)
    assert sinew.restore_take(hero, "Take 2") == []
    sinew.bake()
    assert np.allclose(motion(hero), takes[1], atol=1e-4)
