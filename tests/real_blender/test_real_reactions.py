"""The button for a game's reactions, under a real mouse and keyboard."""

import json

import pytest
from test_real_window import desk, desks, prepare  # noqa: F401

pytestmark = pytest.mark.slow


def test_the_set_is_made_between_redraws_and_esc_leaves_nothing(desk):  # noqa: F811
    desk("""
        making = part("addon.reactions.making")
        wanted = [each for each in making.all_reactions(2) if each.name.startswith("Death")][:2]
        making.all_reactions = lambda _legs: wanted
        scene().frame_end = 6
        show_only("Takes")
    """)
    prepare(desk)
    desk("runner().animation_data_clear()\nfor b in runner().pose.bones: b.matrix_basis.identity()")
    desk.rest()
    before = desk("[census(), scene().name, bpy.context.object.name]")
    for key in ("Escape", None):
        desk.press("sinew.reactions")
        desk.until("editor('FILES') is not None")
        desk.settle()
        right, bottom = desk("editor('FILES').x + editor('FILES').width, editor('FILES').y")
        desk.point(right - 70, desk("window().height") - bottom - 20)
        desk.click()
        desk.until("is_baking()")
        if key:
            desk.do("key", key)
        desk.until("not is_baking() and not window().modal_operators")
        desk.rest()
        assert desk("[census(), scene().name, bpy.context.object.name]") == before
        assert len(list(desk.folder.rglob("untitled.reactions.json"))) == (not key)
    (notes,) = desk.folder.rglob("untitled.reactions.json")
    names = [clip["name"] for clip in json.loads(notes.read_text())["clips"]]
    assert names == ["Idle", "Death_Front", "Death_Back"]
    notes.with_name("untitled.glb").unlink()
