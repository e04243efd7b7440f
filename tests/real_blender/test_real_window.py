"""The sidebar, the handles and live mode, under a real mouse and keyboard."""

import math

import pytest
from desk import Desk

pytestmark = pytest.mark.slow

LONG = 20_000  # frames: no machine bakes them before the test has reacted


@pytest.fixture
def desk(installation):
    """A new Blender with a runner who is not set up, and a wall."""
    made = Desk(installation, size=(1100, 1000))
    try:
        made("""
            unfold("Bodies")
            with in_view():
                build()
                bpy.ops.ed.undo_push()
            look_from_the_side(view().spaces.active.region_3d, (0, 0, 1), 2.5)
        """)
        made.open_sidebar()
        yield made
        made.settle()
    finally:
        made.close()
    console = made.log.read_text()
    assert "Traceback" not in console and "Python: " not in console, console


def prepare(desk, *bones):
    """Set up and bake, without the mouse. With `bones`, go on to Pose Mode."""
    desk(f"""
        with in_view():
            bpy.ops.sinew.setup()
            bpy.ops.sinew.bake()
            if {bones}:
                pose(*{bones})
            bpy.ops.ed.undo_push()
    """)
    rest(desk)
    return desk("result()")


def rest(desk):
    desk.settle()
    desk.until("is_idle()")
    desk.settle()


def undo(desk, keys="ctrl+z"):
    desk.point(*desk("to_screen('WINDOW', 30, 30)"))
    desk.do("key", keys)
    rest(desk)


def type_into(desk, field, text):
    desk.do("mousemove", *field)
    desk.point(*field)
    desk.do("key", "Return")
    desk.do("type", text)
    desk.do("key", "Return")


def test_set_up_and_bake_are_two_clicks_and_two_undo_steps(desk):
    before = desk("census()")
    desk.press("sinew.setup")
    desk.until("runner().sinew.is_character")
    rest(desk)
    desk.press("sinew.bake")
    baked = desk.until("result()")
    rest(desk)
    assert desk("WALL_Y < farthest() < WALL_Y + 0.5")

    undo(desk)
    assert desk("census()") == before and desk("runner().sinew.is_character")
    undo(desk, "ctrl+shift+z")
    assert desk("result()") == baked
    undo(desk)
    undo(desk)
    assert not desk("runner().sinew.is_character")


def test_esc_leaves_the_previous_result(desk):
    baked, before = prepare(desk), desk("census()")
    desk(f"scene().frame_end = {LONG}")
    rest(desk)
    desk.press("sinew.bake")
    desk.until("is_baking() and part('addon.workspace.background').Job.running.progress > 0")
    desk.do("key", "Escape")
    desk.until("not is_baking() and not window().modal_operators")
    assert desk("result()") == baked and desk("census()") == before


def test_dragging_a_limit_sets_it_on_both_sides_and_esc_or_undo_put_it_back(desk):
    prepare(desk, "shin.L")
    limits = "[runner().pose.bones[name].sinew.bend_max for name in ('shin.L', 'shin.R')]"
    before = desk(limits)
    start, end = desk("""
        bpy.context.window_manager.sinew.use_mirror = True
        with in_view():
            held = handle("bend_max")
            ends = held.position, held.rail(numpy.radians([80]))[0]
            points = [to_screen("WINDOW", *pixel(end)) for end in ends]
        points
    """)
    desk.drag(start, end, release=False)
    desk.until(f"{limits}[0] < {before[0] - 0.3}")
    desk.do("key", "Escape")
    desk.do("mouseup", 1)
    desk.until(f"{limits} == {before}")

    desk.drag(start, end)
    desk.until("not window().modal_operators")
    assert desk(limits) == pytest.approx([math.radians(80)] * 2, abs=math.radians(3))
    undo(desk)
    assert desk(limits) == before


def test_a_field_edits_all_selected_bones_and_its_button_keys_them(desk):
    prepare(desk, "forearm.L", "shin.R")
    strengths = "{b.name: b.sinew.strength for b in runner().pose.bones if b.sinew.strength < 1}"
    x, y = desk.find('sinew.key_bones(setting="strength"', across=0.83)
    type_into(desk, (x - 70, y), "0.25")
    assert desk.until(strengths) == {"forearm.L": 0.25, "shin.R": 0.25}

    desk.point(x, y)
    desk.click()
    keyed = (
        "[c.data_path for c in runner().animation_data.action.fcurves if 'sinew' in c.data_path]"
    )
    assert len(desk.until(keyed)) == 2
    undo(desk)
    undo(desk)
    assert desk(strengths) == {} and desk(keyed) == []


def test_a_live_edit_bakes_once_and_can_be_undone_and_redone(desk):
    prepare(desk, "shin.L")
    first = desk("runner().sinew.physics_rig.session_uid")
    desk.press("live", across=0.75)
    desk.until(f"runner().sinew.physics_rig.session_uid != {first}")
    rest(desk)
    stiff = desk("result()")

    type_into(desk, desk.find("strength", across=0.6), "0")
    desk.until(f"result() != {stiff}")
    rest(desk)
    limp, rig = desk("result(), runner().sinew.physics_rig.session_uid")
    assert desk("runner().sinew.strength == 0 and runner().mode == 'POSE'")

    desk("with in_view(): scene().frame_set(9); pose('head')")
    rest(desk)
    assert desk("runner().sinew.physics_rig.session_uid") == rig

    undo(desk)
    undo(desk)
    assert desk("result(), runner().sinew.strength") == [stiff, 1]
    undo(desk, "ctrl+shift+z")
    undo(desk, "ctrl+shift+z")
    assert desk("result(), runner().sinew.strength") == [limp, 0]


def start_long_live_run(desk):
    desk(f"""
        scene().frame_end, scene().sinew.live = {LONG}, True
        with in_view():
            bpy.ops.ed.undo_push()
    """)
    desk.until("is_baking()")


def test_undo_cancels_a_live_run(desk):
    baked, before = prepare(desk), desk("census()")
    start_long_live_run(desk)
    undo(desk)
    assert desk("result(), census(), scene().frame_end") == [baked, before, 45]


def test_loading_a_file_cancels_a_live_run(desk):
    baked, before = prepare(desk), desk("census()")
    desk("bpy.ops.wm.save_as_mainfile(filepath='other.blend', copy=True)")
    start_long_live_run(desk)
    desk("with in_view(): bpy.ops.wm.open_mainfile('EXEC_DEFAULT', filepath='other.blend')")
    desk.until("bpy.data.filepath")
    rest(desk)
    assert desk("result(), census(), scene().frame_end") == [baked, before, 45]


def test_disabling_during_a_live_run_leaves_no_handler_or_timer(desk):
    prepare(desk, "shin.L")
    registered = desk("handlers()")
    start_long_live_run(desk)
    assert desk("""
        import addon_utils
        addon_utils.disable(PACKAGE, default_set=True)
        is_idle() and not handlers() and part("panels.overlay")._handler is None
    """)
    desk("view().tag_redraw()")
    desk.settle()
    assert not desk("[name for name in dir(bpy.types) if name.startswith('SINEW_')]")

    desk("""
        addon_utils.enable(PACKAGE, default_set=True)
        scene().frame_end, scene().sinew.live = 30, False
    """)
    assert desk("handlers()") == registered
    baked = desk("result()")
    desk.open_sidebar()
    rest(desk)
    desk.press("sinew.bake")
    desk.until(f"result() != {baked}")


def test_a_demo_opens_in_a_new_scene(desk):
    before = desk("scene().objects.keys()")
    desk("with in_view(): bpy.ops.sinew.open_demo(demo='chain')")
    rest(desk)
    assert desk("scene().name != 'Scene' and bool(scene().sinew.report)")
    assert desk("bpy.data.scenes['Scene'].objects.keys()") == before
