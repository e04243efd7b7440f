"""Scenes and measurements for the aircraft tests."""

import math

import bpy
import numpy as np
from mathutils import Vector

import sinew
from sinew.addon.scene.curves import curves_of, write_keys

LAST = 121


def add(scene, name, at=(0, 0, 0), data=None, parent=None):
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.parent = at, parent
    scene.collection.objects.link(obj)
    return obj


def circling(scene, name="Bandit", at=(30, 250, 10), data=None):
    """An object in a gentle right turn, at 100 m/s."""
    obj, frames = add(scene, name, data=data), np.arange(1, scene.frame_end + 1)
    turn = (frames - 1) / scene.render.fps / 10
    path = np.stack([1 - np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    write_keys(obj, "location", frames, 1000 * path + at)
    return obj


def put(obj, path, value):
    owner, _, name = path.rpartition(".")
    setattr(obj.path_resolve(owner) if owner else obj, name, value)


def key(obj, path, keys):
    for frame, value in keys.items():
        put(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def fly_straight(obj):
    write_keys(obj, "location", [1, 301], [(0, 0, 0), (0, 1000, 0)])


def played(scene, obj, frames=range(1, LAST + 1, 10)):
    matrices = []
    for frame in frames:
        scene.frame_set(frame)
        matrices.append(np.array(obj.matrix_world))
    return np.array(matrices)


def aim_error(scene, obj, axis=(0, 1, 0)):
    scene.frame_set(scene.frame_end - 10)
    sight = sinew.predictor_of(obj).matrix_world.translation - obj.matrix_world.translation
    nose = obj.matrix_world.to_3x3() @ Vector(axis)
    return math.degrees(math.atan2(nose.cross(sight).length, nose.dot(sight)))


def readout(obj, name, frame=LAST):
    curves = {curve.data_path: curve for curve in curves_of(sinew.predictor_of(obj))}
    return curves[f'["{name}"]'].evaluate(frame)


def census():
    kinds = ("objects", "actions", "meshes", "materials", "collections")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def keys_of(obj):
    return {
        (curve.data_path, curve.array_index): [
            (*point.co, *point.handle_left, *point.handle_right, point.interpolation)
            for point in curve.keyframe_points
        ]
        for curve in curves_of(obj)
    }


def chase(scene):
    """An aircraft with default settings, behind a circling target."""
    scene.frame_end = LAST
    obj = add(scene, 'My "jet"')
    sinew.make_aircraft(obj, [circling(scene)])
    return obj
