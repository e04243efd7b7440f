"""The wait after an edit to the hit of a 10 s fall and get-up."""

import cProfile
import math
import time
from collections.abc import Callable, Iterator

import bpy
from bpy.types import Object

import sinew
from sinew.addon import settings
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.typed import action_of
from sinew.addon.workspace import typed

from . import scenes

_FRAMES, _HIT_FRAME, _REPEATS = 300, 30, 3


def figures(nla_bake: Callable[[Object], float]) -> Iterator[tuple[str, float]]:
    for name, build, chest in (
        ("Mannequin", scenes.runner, "chest"),
        ("Mannequiny", scenes.downloaded, "spine_02"),
        ("Rigify", scenes.rigify_runner, "DEF-spine.003"),
    ):
        if not (armature := build(_FRAMES)):
            continue
        bpy.data.objects.remove(bpy.data.objects["Wall"])
        sinew.setup(armature, reflexes=True, falls=True)
        hit = settings.of(sinew.add_hit(armature, chest, _HIT_FRAME, speed=20)).hit
        sinew.bake()
        firsts, wholes, rests = [], [], []
        for _ in range(_REPEATS):
            hit.speed += 1
            firsts.append(_until_shown(armature))
            hit.speed += 1
            start, report = time.process_time(), sinew.bake()
            wholes.append(time.process_time() - start)
            simulating = report.seconds["simulate"] / sum(report.seconds.values())
            rests.append(wholes[-1] * (1 - simulating))
        hit.speed += 1
        solving, plain = in_mujoco(sinew.bake), nla_bake(armature)
        yield f"{name}, baking again after an edit / nla.bake", min(wholes) / plain
        yield "    of which sampling and keying", min(rests) / plain
        yield "    of which inside MuJoCo", solving / plain
        yield "    until Live shows the second after the hit", min(firsts) / plain


def in_mujoco(work: Callable[[], object]) -> float:
    """The CPU seconds of `work` that MuJoCo's own calls take, which no Python can save."""
    with cProfile.Profile(time.process_time) as profile:
        work()
    calls = (call for call in profile.getstats() if isinstance(call.code, str))
    return sum(call.inlinetime for call in calls if "mujoco" in str(call.code))


def _until_shown(armature: Object) -> float:
    """The CPU seconds from Live's look at the edit until the viewport has the new frames."""
    rig, context = settings.of(armature).physics_rig, typed.context()
    action, start = action_of(rig), time.process_time()
    fingerprints.of_shot(context.scene)
    steps = sinew.bake_steps(context.scene, math.inf, is_live=True)
    while action_of(rig) == action:
        next(steps)
    context.view_layer.update()
    spent = time.process_time() - start
    steps.close()
    return spent
