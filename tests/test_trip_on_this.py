"""A collider that is marked to trip on floors whoever comes by, wherever it lies in the stride."""

import pytest
from shots import box, floor, person, play

import sinew

pytestmark = pytest.mark.usefixtures("scene")


def crossing(action, distance, height, **settings):
    """The kinds of moment in its story."""
    armature = person(50, action)
    sinew.setup(armature, reflexes=True, falls=True)
    floor()
    box((-0.5, -distance - height, 0), (0.5, -distance, height), is_collider=True, **settings)
    return armature, [moment.kind for moment in sinew.bake().story]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "distance", "height"),
    [("run", 2.3, 0.12), ("run", 2.8, 0.12), ("run", 3.2, 0.4), ("walk", 1.0, 0.12)],
)
def test_it_trips_and_falls_forward(action, distance, height):
    armature, story = crossing(action, distance, height, trips=True)
    assert {"tripped", "knocked_down"} <= set(story)
    head = play(armature.sinew.physics_rig).head("head")[-1]
    assert head[1] < -distance and head[2] < 0.9


def test_a_runner_clears_the_same_thing_unmarked():
    assert crossing("run", 2.8, 0.12)[1] == []
