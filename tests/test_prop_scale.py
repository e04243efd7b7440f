"""A prop whose scale is animated."""

import numpy as np
import pytest
from shots import box, floor, key, play, rigid

import sinew


@pytest.mark.slow
@pytest.mark.parametrize("scale", [(0.2, 0.2, 0.2), (1, 0.8, 1.8)])
@pytest.mark.parametrize("kind", ["box", "hull", "ball"])
def test_the_shape_of_a_prop_follows_its_animated_scale(scene, solver, kind, scale):
    scene.frame_end = 70
    floor()
    prop = box((-0.5, -0.5, 0), (0.5, 0.5, 1), "Prop", is_prop=True)
    if kind == "hull":  # a blunt pyramid, whose origin is at its top
        for vertex in prop.data.vertices:
            vertex.co.xy *= 0.6 if vertex.co.z > 0 else 1
            vertex.co.z -= 0.5
        prop.location.z = 1
    elif kind == "ball":
        rigid(prop, collision_shape="SPHERE")
        scale = (scale[2],) * 3
    key(prop, "scale", {30: (1, 1, 1), 60: scale}, "BEZIER")  # after it has come to rest
    sinew.bake()
    result = play(prop.sinew.physics_rig, skin=True)
    assert np.linalg.norm(result.matrices[-1, 0, :3, :3], axis=0) == pytest.approx(scale, rel=1e-3)
    sizes = np.linalg.norm(result.matrices[:, 0, :3, 2], axis=1)
    lowest = result.head("")[:, 2] - sizes / 2 if kind == "ball" else result.skin[..., 2].min(1)
    # Blender's solver finds its contacts anew for each size, and trails by up to a frame.
    assert np.abs(lowest).max() < (0.003 if solver == "MUJOCO" else 0.02)
