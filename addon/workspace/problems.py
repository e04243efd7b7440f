"""The problems of a scene as it is being edited, judged by its figures."""

from functools import partial

from bpy.types import Object, Scene

from ..scene.check.problems import Measures, Problem, find_problems
from ..scene.timing import metres_per_unit
from . import figures


def find(scene: Scene) -> list[Problem]:
    return find_problems(scene, partial(_measure, scene))


def _measure(scene: Scene, armature: Object) -> Measures:
    figure = figures.fitted(scene, armature)
    used = {name: body.used for name, body in figure.bodies.items() if body.parent}
    return Measures(figure.size * metres_per_unit(scene), used, figure.path)
