"""The largest push on the chest that the mannequin survives: `python -m benchmarks.pushes`."""

from unittest.mock import patch

import bpy
import numpy as np

import sinew
from sinew.addon import settings
from sinew.addon.demos import motion, stage
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.ragdoll.control import support
from sinew.addon.ragdoll.maths import memory

FRAMES = 70
WAYS = {"from behind": (0, -1, 0), "from the front": (0, 1, 0), "from the side": (1, 0, 0)}
CHEST = 1 / 5  # of the whole mass: what a hit on the chest moves


def largest_push(action: str, way: tuple[int, int, int], clumsiness: float) -> float:
    """As a change of the whole body's speed, to 0.1 m/s. Only a loss of balance floors it."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    assert scene
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    figure = build_mannequin(scene)
    getattr(motion, action)(figure, FRAMES)
    sinew.setup(figure, reflexes=True, falls=False)
    own = settings.of(figure)
    own.knock_down, own.knock_down_speed, own.clumsiness = True, 0, clumsiness
    hit, survived, floored = sinew.add_hit(figure, "chest", 5, way).sinew.hit, 0.0, 3.2
    while floored - survived > 0.11:
        speed = (survived + floored) / 2
        hit.speed = speed / CHEST
        if any("Knocked down" in note.text for note in sinew.bake(scene).notes):
            floored = speed
        else:
            survived = speed
    return survived


def report(title: str, action: str, clumsiness: float) -> None:
    pushes = np.round([largest_push(action, way, clumsiness) for way in WAYS.values()], 1)
    print(f"{title}:", dict(zip(WAYS, pushes.tolist(), strict=True)), flush=True)


def main() -> None:
    import addon_utils  # on the path only once bpy is imported

    addon_utils.enable("sinew", default_set=True)
    for action, clumsiness in (("stand", 0.3), ("walk", 0.3), ("stand", 0.0), ("stand", 1.0)):
        report(f"{action}, Clumsiness {clumsiness}", action, clumsiness)
    memory.forget()
    with patch.multiple(support, _MARGIN=0, _SPARE=0, _MOST_MARGIN=(0, 0, 0), _RIGHTING=(0, 0, 0)):
        report("stand, with no help", "stand", 0.3)


if __name__ == "__main__":
    main()
