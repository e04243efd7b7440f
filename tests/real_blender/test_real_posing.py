"""Add Pose, and dragging its figure, under a real mouse."""

import pytest
from desk import Desk

pytestmark = pytest.mark.slow


@pytest.fixture
def desk(installation):
    made = Desk(installation, size=(900, 1000))
    yield made
    made.close()


def test_a_hand_of_the_figure_is_dragged_and_the_next_bake_puts_it_there(desk):
    desk("""
        show_only("Sinew", "Hits, Holds and Blasts")
        with in_view():
            build(frames=14)
            bpy.ops.sinew.setup()
            bpy.ops.sinew.bake()
            scene().frame_set(10)
        hand = lambda rig: rig.matrix_world @ rig.pose.bones["hand.L"].center
        look_from_the_side(view().spaces.active.region_3d, hand(runner()), 3)
    """)
    desk.open_sidebar()
    desk.press("sinew.add_pose", across=0.7)
    desk.rest()
    desk("figure = scene().objects['Pose']")
    desk.press("sinew.drag_pose")
    x, y = desk("with in_view(): place = pixel(hand(figure))\nto_screen('WINDOW', *place)")
    desk.drag((x, y), (x, y - 120), release=False)
    desk.until("hand(figure).z > hand(runner()).z + 0.2")
    desk.do("mouseup", 1)
    desk.press("sinew.bake")
    desk.until("(hand(runner().sinew.physics_rig) - hand(figure)).length < 0.005")
    assert "Traceback" not in desk.log.read_text()
