"""Show: Animated, on a character that travels."""

import bpy
import pytest
from shots import baked, floor, key, play
from test_travel import walker

import sinew
from sinew.addon.scene import cast


@pytest.mark.slow
def test_animated_shows_the_travelling_clip(scene):
    figure = walker(40, repeat=True, travel=True)
    floor()
    untouched = baked(figure)
    key(figure, "sinew.strength", {9: 1, 10: 0})
    sinew.bake()

    def shown():
        return [obj for obj in scene.objects if obj.find_armature() and not obj.hide_render]

    simulated = shown()
    for view, count in (("ANIMATED", 1), ("BOTH", 2)):
        figure.sinew.view = view
        assert len(shown()) == count
        (clip,) = set(shown()) - set(simulated)
        assert play(clip.find_armature()).apart(untouched).max() < 1e-4
    assert play(cast.physics_rig(figure)).apart(untouched).max() > 0.5
    count = len(bpy.data.objects)
    sinew.bake()
    assert (len(shown()), len(bpy.data.objects)) == (2, count)
    sinew.clear(figure)
    assert [obj.find_armature() for obj in shown()] == [figure]
    assert (len(bpy.data.armatures), len(bpy.data.actions), len(bpy.data.objects)) == (1, 1, 3)


@pytest.mark.slow
def test_after_apply_the_users_own_rig_travels_and_is_shown(scene):
    figure = walker(40, repeat=True, travel=True)
    floor()
    result = baked(figure)
    sinew.apply(figure)
    skins = [obj for obj in scene.objects if obj.find_armature() and not obj.hide_render]
    assert [skin.find_armature() for skin in skins] == [figure]
    assert play(figure).apart(result).max() < 2e-3
    assert baked(figure).apart(result).max() < 1e-4
