"""The sidebar, the handles and live mode, under a real mouse and keyboard."""

import math

import pytest
from desk import Desk

pytestmark = pytest.mark.slow

LONG = 20_000  # frames: no machine bakes them before the test has reacted


@pytest.fixture(scope="module")
def desks():
    """The Blender that is running, if one is. Starting it takes longer than most tests."""
    running = []
    yield running
    for each in running:
        each.close()


@pytest.fixture
def desk(installation, desks, request):
    """A new file with a runner who is not set up, and a wall."""
    if not desks:
        desks.append(Desk(installation, size=(900, 1000)))
    made, failures = desks.pop(), request.session.testsfailed
    try:
        made("with in_view(): bpy.ops.wm.read_homefile()")
        made("""
            speak("en_US")
            show_only("Sinew", "Bodies", "Problems")
            bpy.context.window_manager.sinew.use_mirror = False
            with in_view():
                build()
                bpy.ops.ed.undo_push()
            look_from_the_side(view().spaces.active.region_3d, (0, 0, 1), 2.5)
        """)
        made.open_sidebar()
        yield made
        made.settle()
        console = made.log.read_text()
        assert "Traceback" not in console and ".py:" not in console, console
        if request.session.testsfailed == failures:  # else a key or a button may still be held
            desks.append(made)
    finally:
        if not desks:
            made.close()


def prepare(desk, *bones):
    """Set up and bake, without the mouse. With `bones`, go on to Pose Mode."""
    desk(f"""
        with in_view():
            bpy.ops.sinew.setup(reflexes=False)
            bpy.ops.sinew.bake()
            if {bones}:
                pose(*{bones})
            bpy.ops.ed.undo_push()
    """)
    desk.rest()
    return desk("result()")


def undo(desk, keys="ctrl+z"):
    desk.point(*desk("to_screen('WINDOW', 30, 30)"))
    desk.do("key", keys)
    desk.rest()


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
    desk.rest()
    desk.press("sinew.bake")
    baked = desk.until("result()")
    desk.rest()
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
    desk.rest()
    desk.press("sinew.bake")
    desk.until(
        "is_baking() and part('addon.workspace.background').RunningBake.running.progress > 0"
    )
    desk.do("key", "Escape")
    desk.until("not is_baking() and not window().modal_operators")
    assert desk("result()") == baked and desk("census()") == before


def test_apply_runs_between_redraws_and_esc_leaves_the_scene(desk):
    prepare(desk, "shin.L")
    desk("show_only('Apply and Export')")
    desk.open_sidebar()
    scene = "census(), runner().animation_data.action.name, runner().mode"
    before = desk(scene)
    for key in ("Escape", None):
        desk.press("sinew.apply")
        desk.settle()
        desk.do("key", "Return")
        desk.until("is_baking()")
        if key:
            desk.do("key", key)
        desk.until("not is_baking() and not window().modal_operators")
        assert (desk(scene) == before) == bool(key)
    assert desk("runner().animation_data.action.sinew.is_result")
    undo(desk)
    assert desk(scene) == before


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
    desk("show_only('Sinew', 'Character')")
    desk.open_sidebar()
    desk.press("live", across=0.75)
    desk.rest()
    stiff = desk("result()")

    type_into(desk, desk.find("strength", across=0.6), "0")
    desk.until(f"result() != {stiff}")
    desk.rest()
    limp, rig = desk("result(), runner().sinew.physics_rig.session_uid")
    assert desk("runner().sinew.strength == 0 and runner().mode == 'POSE'")

    desk("with in_view(): scene().frame_set(9); pose('head')")
    desk.rest()
    assert desk("runner().sinew.physics_rig.session_uid") == rig

    undo(desk)
    assert desk("result(), runner().sinew.strength, scene().sinew.live") == [stiff, 1, True]
    undo(desk, "ctrl+shift+z")
    assert desk("result(), runner().sinew.strength") == [limp, 0]


def start_long_live_run(desk, frames=LONG):
    desk(f"""
        scene().frame_end, scene().sinew.live = {frames}, True
        with in_view():
            bpy.ops.ed.undo_push()
    """)
    desk.until("is_baking()")


def test_live_shows_the_first_frames_early_and_undo_takes_them_back(desk):
    baked, before = prepare(desk), desk("census()")
    desk("runner().sinew.strength = 0.5")
    start_long_live_run(desk, 2000)
    desk.until(f"result() != {baked}")
    assert desk("is_baking()")
    undo(desk)
    assert desk("result(), census(), scene().frame_end") == [baked, before, 45]


def test_clear_asks_first(desk):
    prepare(desk)
    desk("""
        with in_view():
            bpy.ops.sinew.keep_take()
    """)
    for key in ("Escape", "Return"):
        desk.point(*desk("to_screen('WINDOW', 300, 300)"))
        desk("with in_view(): bpy.ops.sinew.clear('INVOKE_DEFAULT')")
        desk.settle()
        desk.do("key", key)
        desk.rest()
        assert desk("len(scene().sinew.takes)") == (key == "Escape")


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
    desk.rest()
    assert desk("result(), census(), scene().frame_end") == [baked, before, 45]


def test_disabling_during_a_live_run_leaves_no_handler_or_timer(desk):
    prepare(desk, "shin.L")
    desk("show_only()")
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
    desk.rest()
    desk.press("sinew.bake")
    desk.until(f"result() != {baked}")


def test_a_demo_opens_in_a_new_scene(desk):
    before = desk("scene().objects.keys()")
    desk("with in_view(): bpy.ops.sinew.open_demo(demo='chain')")
    desk.rest()
    assert desk("scene().name != 'Scene' and bool(scene().sinew.report)")
    assert desk("bpy.data.scenes['Scene'].objects.keys()") == before


def test_a_finding_leads_to_its_frame_and_the_curves_to_the_graph_editor(desk):
    prepare(desk)
    desk("show_only('Report')")
    desk.open_sidebar()
    desk.press("sinew.jump", across=0.1)
    worst = desk("import json; json.loads(scene().sinew.report)['story'][0]")
    desk.until(f"scene().frame_current == {worst['frame']} > 1")
    assert desk("selected_bodies()") == [worst["bone"]]

    desk.press("sinew.show_curves", across=0.65)
    desk.until("editor('FCURVES') is not None")
    assert desk("editor('FCURVES').height > 200 and editor('TIMELINE') is not None")
    shown = desk("""
        with bpy.context.temp_override(window=window(), area=editor("FCURVES")):
            paths = [curve.data_path for curve in bpy.context.visible_fcurves]
        paths
    """)
    assert sorted(shown) == [
        '["Departure (mm)"]',
        '["Effort (%)"]',
        '["Help (%)"]',
        '["Penetration (mm)"]',
    ]


def test_the_overlay_is_painted(desk):
    prepare(desk, "upper_arm.L")
    shown = desk.pixels("WINDOW")
    desk("bpy.context.window_manager.sinew.show_overlay = False")
    hidden = desk.pixels("WINDOW")
    greens = [(each[:, 1] > each[:, [0, 2]].max(1) + 15).sum() for each in (shown, hidden)]
    assert greens[0] > greens[1] + 5000


def test_chinese_reaches_labels_tooltips_and_messages_but_not_names(desk):
    prepare(desk, "shin.L")
    assert desk("speak('zh_HANS'); untranslated('zh_HANS')") == []
    told = desk("""
        retell = part("addon.translations").retell
        retell('First contact: "Mass" of "Wall" with "{0} Size" at frame 7')
    """)
    assert told == '首次接触：“Wall”的“Mass”碰到"{0} Size"，第 7 帧'  # noqa: RUF001
    desk("show_only()")
    desk.open_sidebar()


def test_variations_run_from_the_sidebar_and_an_export_leaves_the_window_as_it_was(desk):
    desk("""
        scene().frame_end = 6
        scene().sinew.variations.count = 2
        bpy.ops.preferences.addon_enable(module="io_scene_fbx")
        show_only("Takes", "Variations")
    """)
    prepare(desk)
    desk("with in_view(): part('addon.api').add_hit(runner(), 'chest', 2)")
    desk.rest()
    desk.press("sinew.vary", across=0.65)
    desk.until("len(scene().sinew.takes) == 2 and not is_baking()")
    before = desk("with in_view(): pose('head')\n[census(), scene().name, result()]")
    for kind in ("glb", "fbx"):
        desk(f"with in_view(): bpy.ops.sinew.export(filepath='takes.{kind}', root_motion=True)")
        assert desk(f"open('takes.{kind}', 'rb').read().count(b'Take 2')")
    desk.rest()
    assert desk("[census(), scene().name, result()]") == before
    assert desk("bpy.context.object.mode") == "POSE"


def on_screen(desk, point):
    return desk(f"with in_view(): place = to_screen('WINDOW', *pixel({point}))\nplace")


@pytest.mark.parametrize("mode", ["OBJECT", "POSE"])
def test_a_click_selects_the_fallen_limb_and_frame_selected_goes_there(desk, mode):
    desk("""
        with in_view():
            bpy.ops.sinew.setup(reflexes=False)
            bpy.ops.sinew.add_floor()
        runner().sinew.strength = 0
    """)
    prepare(desk, *["head"] * (mode == "POSE"))
    desk("scene().frame_set(45)")
    assert desk("runner().visible_get()") == (mode == "POSE")
    shin = desk("on_limb('shin.L')")
    looking = "view().spaces.active.region_3d"
    desk(f"{looking}.view_rotation = 1, 0, 0, 0; {looking}.view_location = {shin[0]}, {shin[1]}, 1")
    desk.rest()
    desk.point(*on_screen(desk, shin))
    desk.click()
    desk.rest()
    assert desk("selected_bodies(), bpy.context.object.mode") == [["shin.L"], mode]
    desk("with in_view(): bpy.ops.view3d.view_selected()")
    assert math.dist(desk(f"{looking}.view_location[:]"), shin) < (0.1 if mode == "POSE" else 1)
    desk.press("sinew.bake")
    desk.rest()
    assert desk("selected_bodies(), bpy.context.object.mode") == [["shin.L"], mode]


def test_with_the_mouse_alone_a_character_is_shoved_over_a_crate_and_exported(desk):
    desk("""
        with in_view():
            import_a_character(270)
        show_only("Sinew", "Hits, Holds and Blasts", "Colliders and Props")
        looking = view().spaces.active.region_3d
        look_from_the_side(looking, (0, 0.9, 0.9), 5)
        looking.view_rotation = Euler((1.5, 0, 1.0)).to_quaternion()
        scene().sinew.variations.count = 3
    """)
    desk.open_sidebar()
    desk.press("sinew.setup")
    desk.press("sinew.add_floor", across=0.65)
    desk.point(*on_screen(desk, (0.6, 0.6, 0.2)))
    desk.click()
    desk.press("sinew.mark_colliders", across=0.25)
    desk.press("sinew.drag_hit", across=0.25)
    chest = desk("on_limb('chest')")
    desk.drag(on_screen(desk, chest), on_screen(desk, (0, 1.7, chest[2])))
    desk.press("sinew.bake")
    desk.until("scene().sinew.report")
    desk.rest()
    told = desk("story()")
    assert told[0] == "Hit" and any("Cube" in caption for caption in told)
    assert "Knocked down" in " ".join(told) and told[-1] == "Up again"

    desk("show_only('Takes', 'Apply and Export')")
    desk.open_sidebar()
    desk.press("sinew.vary", across=0.65)
    desk.until("len(scene().sinew.takes) == 3 and not is_baking()")
    desk.press("sinew.export")
    desk.until("editor('FILES') is not None")
    desk.settle()
    right, bottom = desk("editor('FILES').x + editor('FILES').width, editor('FILES').y")
    desk.point(right - 70, desk("window().height") - bottom - 20)
    desk.click()
    desk.until("editor('FILES') is None")
    (exported,) = desk.folder.rglob("untitled.glb")
    assert all(f"Take {number}".encode() in exported.read_bytes() for number in (1, 2, 3))
