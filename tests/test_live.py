"""Live mode, with the test in the place of Blender's timer."""

import bpy
import pytest
from shots import person, play, wall
from sidebar import activate, drain, says, sidebar

import sinew
from sinew.addon.commands import bake
from sinew.addon.scene.curves import curves_of
from sinew.addon.workspace import background, live
from sinew.addon.workspace.background import RunningBake


@pytest.fixture
def hero(scene, monkeypatch):
    """Baked once by live mode. Each slice is as short as can be."""
    monkeypatch.setattr(live, "PAUSE", 0)
    monkeypatch.setattr(background, "SLICE", 0)
    hero = activate(person(6, "run"))
    wall(-0.7)
    scene.sinew.live = True
    scene.update_tag()
    assert bakes(hero)
    yield hero
    live.cancel()


def result(hero):
    return hero.sinew.physics_rig and hero.sinew.physics_rig.session_uid


def bakes(hero):
    before = result(hero)
    drain(live.tick)
    return result(hero) != before


def edit(owner, **values):
    """As a field does. A script's edit of an add-on's property tells Blender nothing."""
    for name, value in values.items():
        setattr(owner, name, value)
    owner.id_data.update_tag()


def move_key(hero):
    curve = curves_of(hero)[0]
    curve.keyframe_points[0].co.y += 0.05
    curve.id_data.update_tag()


def move_vertex(_hero):
    data = bpy.data.objects["Wall"].data
    data.vertices[0].co.x += 0.1
    data.update()


EDITS = {
    "character": lambda hero: edit(hero.sinew, strength=0.5),
    "bone": lambda hero: edit(hero.pose.bones["head"].sinew, looseness=0.5),
    "key": move_key,
    "collider": lambda hero: edit(bpy.data.objects["Wall"], location=(0, -1.2, 1.5)),
    "delta": lambda hero: edit(bpy.data.objects["Wall"], delta_location=(0, -0.1, 0)),
    "vertex": move_vertex,
    "removal": lambda hero: bpy.data.objects.remove(bpy.data.objects["Wall"]),
    "hit": lambda hero: sinew.add_hit(hero, "head", 2),
    "range": lambda hero: edit(bpy.context.scene, frame_end=5),
}


def test_each_edit_bakes_once(hero):
    for name, change in EDITS.items():
        change(hero)
        assert bakes(hero), name
        hero.update_tag()
        assert not bakes(hero), name


def test_looking_around_does_not_bake(scene, hero):
    scene.frame_set(4)
    activate(hero, "head")
    edit(hero.sinew, view="BOTH")
    assert not bakes(hero)
    edit(scene.sinew, live=False)
    edit(hero.sinew, strength=0.5)
    assert not bakes(hero)


def test_a_newer_edit_replaces_the_run_and_only_finished_keys_show(hero):
    before, keys = result(hero), play(hero.sinew.physics_rig).matrices
    edit(hero.sinew, strength=0.0)
    for _ in range(3):
        live.tick()
    first = RunningBake.running
    assert first and result(hero) == before
    assert (play(hero.sinew.physics_rig).matrices == keys).all()
    edit(hero.sinew, strength=0.5)
    live.tick()
    assert RunningBake.running not in (first, None) and bakes(hero)
    shown = play(hero.sinew.physics_rig).matrices
    sinew.bake()
    assert play(hero.sinew.physics_rig).matrices == pytest.approx(shown, abs=1e-6)


def test_loading_a_file_cancels_the_run(hero):
    edit(hero.sinew, strength=0.0)
    live.tick()
    assert RunningBake.running
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not RunningBake.running and live.tick() is None


def test_a_refusal_is_shown_and_leaves_the_result(scene, hero):
    edit(bpy.data.objects["Wall"], scale=(0, 0, 0))
    assert not bakes(hero) and says(sidebar()["Sinew"], '"Wall" is scaled to zero')
    edit(bpy.data.objects["Wall"], scale=(1, 1, 1))
    assert not bakes(hero) and not live.error  # the result is of just this shot


def test_what_moves_things_from_the_scene_starts_a_bake(scene, hero):
    scene["lift"] = 1.0
    scene.update_tag()
    assert bakes(hero)
    edit(scene.render, frame_map_new=200)
    assert bakes(hero)


def test_a_bake_waits_for_a_render_and_a_script_is_refused(scene, hero, monkeypatch):
    before, job = result(hero), RunningBake(scene)
    with monkeypatch.context() as render:  # the module runs no render in the background
        for module in (background, bake):
            render.setattr(module, "is_rendering", lambda: True)
        assert [job.advance() for _ in range(99)] == [None] * 99 and job.progress == 0
        with pytest.raises(sinew.SinewError, match="A render is running"):
            sinew.bake()
    while job.advance() is None:
        assert result(hero) == before
    assert result(hero) != before
