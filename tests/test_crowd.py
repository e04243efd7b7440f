"""The demo of a crowd, with two of its walkers."""

from itertools import combinations

import numpy as np
import pytest
from shots import play

from sinew.addon import demos
from sinew.addon.demos import crowd
from sinew.addon.scene import cast


@pytest.mark.slow
def test_copies_walk_out_of_step_and_no_two_fall_or_rise_alike(scene, monkeypatch):
    monkeypatch.setattr(crowd, "COUNT", 2)
    assert not demos.build("crowd", scene).warnings
    assert len({walker.animation_data.action for walker in cast.characters(scene)}) == 1
    results = [play(cast.physics_rig(walker)) for walker in cast.characters(scene)]
    for result in results:
        hips = result.head("hips")
        assert np.linalg.norm(hips[crowd.BLAST_FRAME - 2] - hips[0]) > 1.5
        assert hips[:, 2].min() < 0.35 and hips[-1, 2] > 0.8
    for first, second in combinations(results, 2):
        unlike = np.abs(first.heads - second.heads)[..., 2].max(1)
        walking, falling, rising = unlike[40:65], unlike[75:130], unlike[150:220]
        assert walking.max() > 0.02 and falling.max() > 0.2 and rising.max() > 0.2
