"""Actions that a rig is not playing, read as the motion of its bodies."""

import math

import bpy
import numpy as np
import pytest
from creatures import toddler

import sinew
from sinew.addon.errors import SinewError
from sinew.addon.progress import finish
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.curves import assign, curves_of, write_keys
from sinew.addon.scene.read.reading import read_shot


def read(scene):
    return finish(read_shot(scene, math.inf)).shot.characters[0]


def test_an_action_is_read_as_the_rig_would_play_it(scene):
    walker = toddler()
    walker.location, walker.rotation_euler.z, walker.scale = (1, 2, 0), 1.0, (2, 2, 2)
    walk = walker.animation_data.action
    walk.use_frame_range, walk.frame_start, walk.frame_end = True, 5, 20
    sinew.setup(walker, reflexes=True, falls=False)
    walking = read(scene).motion[5 - scene.frame_start : 21 - scene.frame_start]

    assign(walker, None)
    write_keys(walker, 'pose.bones["head"].location', [1, 30], [(0, 0, 0), (0, 0.1, 0)])
    walker.sinew.idle_action = walk
    scene.frame_set(17)
    before = [len(bpy.data.objects), walker.animation_data.action, fingerprints.of_shot(scene)]
    idle = read(scene).idle

    assert idle.position == pytest.approx(walking.position, abs=2e-3)  # it has IK constraints
    assert before == [
        len(bpy.data.objects),
        walker.animation_data.action,
        fingerprints.of_shot(scene),
    ]
    assert scene.frame_current == 17


def test_editing_an_action_that_waits_in_the_settings_outdates_the_bake(scene):
    walker = toddler()
    sinew.setup(walker, reflexes=True, falls=False)
    curve, walker.sinew.idle_action = curves_of(walker)[0], walker.animation_data.action
    assign(walker, None)
    before = fingerprints.of_shot(scene)
    curve.keyframe_points[0].co.y += 1
    assert fingerprints.of_shot(scene) != before


def test_an_action_of_another_rig_is_refused_by_name(scene):
    walker = toddler()
    sinew.setup(walker, reflexes=True, falls=False)
    other = bpy.data.objects.new("Lamp", None)
    write_keys(other, "location", [1, 9], np.eye(2, 3))
    walker.sinew.get_up_actions.add().action = other.animation_data.action
    count = len(bpy.data.objects)
    with pytest.raises(SinewError, match='"Lamp" moves no bone of "Toddler"'):
        sinew.bake()
    assert len(bpy.data.objects) == count
