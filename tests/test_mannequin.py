import numpy as np
import pytest
from filming import film

from sinew.addon.demos import meshes, motion, stage
from sinew.addon.demos.mannequin import build_mannequin

GAITS = [(motion.run, motion.RUN), (motion.walk, motion.WALK)]


def test_it_has_human_proportions_and_stands_on_the_ground(scene):
    (skin,), bones = film(scene, build_mannequin(scene), 1)
    assert skin[:, 2].min() == pytest.approx(0, abs=1e-4)
    assert skin[:, 2].max() == pytest.approx(1.75, abs=1e-4)
    assert skin[:, 0].min() == pytest.approx(-skin[:, 0].max())
    assert bones["toe.L"][0, 1, 3] < bones["foot.L"][0, 1, 3]
    for name, share in {"shin.L": 0.285, "thigh.R": 0.53, "forearm.L": 0.63}.items():
        assert bones[name][0, 2, 3] / 1.75 == pytest.approx(share, abs=0.025)


def test_the_skin_is_fully_and_smoothly_weighted(scene):
    vertices = build_mannequin(scene).children[0].data.vertices
    totals = [sum(group.weight for group in vertex.groups) for vertex in vertices]
    assert totals == pytest.approx([1] * len(vertices), abs=0.02)
    assert sum(len(vertex.groups) > 1 for vertex in vertices) > 400


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (meshes.box((1, 2, 3)), 6),
        (meshes.box((1, 2, 3), (5, 0, 0)).mirrored(), 6),
        (meshes.prism([(0, 0), (0, 2), (1, 2), (1, 1), (2, 1), (2, 0)], 2), 6),
        (meshes.prism([(2, 0), (0, 2), (0, 0)], 1), 2),
        (meshes.rod((1, 1, 1), (1, -2, 5), 1, sides=64), 5 * np.pi),
        (meshes.ball((1, 2, 3), sides=64), 8 * np.pi),
    ],
)
def test_shapes_are_closed_and_face_outward(scene, shape, volume):
    import bmesh  # exists only once bpy is imported

    solid = bmesh.new()
    solid.from_mesh(stage.add_mesh(scene, "Shape", shape, stage.BLUE).data)
    assert all(edge.is_contiguous for edge in solid.edges)
    assert solid.calc_volume(signed=True) == pytest.approx(volume, rel=0.01)


@pytest.mark.parametrize("fps", [24, 60])
@pytest.mark.parametrize(("move", "gait"), GAITS)
def test_planted_feet_neither_slide_nor_sink(scene, move, gait, fps):
    scene.render.fps = fps
    armature = build_mannequin(scene)
    move(armature, fps + 1)
    skin, bones = film(scene, armature, fps + 1)
    assert bones["hips"][-1, 1, 3] == pytest.approx(-gait.speed, abs=1e-4)
    assert skin[..., 2].min() > -0.004
    for offset, side in ((0, skin[0, :, 0] > 0), (0.5, skin[0, :, 0] < 0)):
        down = (np.arange(fps + 1) / fps / gait.stride_time + offset) % 1 <= gait.stance
        for frame in np.flatnonzero(down[:-1] & down[1:]):
            pair = skin[frame : frame + 2, side]
            touching = pair[..., 2].max(0) < 0.002
            slides = np.linalg.norm(pair[1, touching, :2] - pair[0, touching, :2], axis=1)
            assert touching.any()
            assert np.median(slides) < 0.001


@pytest.mark.parametrize(("move", "gait"), GAITS)
def test_a_stride_in_place_is_a_cycle_in_which_arms_and_chest_oppose_the_legs(scene, move, gait):
    frames = round(gait.stride_time * 30) + 1
    armature = build_mannequin(scene)
    move(armature, frames, in_place=True)
    skin, bones = film(scene, armature, frames)
    assert np.abs(skin[-1] - skin[0]).max() < 1e-4
    assert np.corrcoef(bones["hand.L"][:, 1, 3], bones["shin.L"][:, 1, 3])[0, 1] < -0.7
    assert np.corrcoef(bones["hips"][:, 1, 0], bones["chest"][:, 1, 0])[0, 1] < -0.9


def test_a_run_leaves_the_ground_and_a_walk_does_not(scene):
    clearance = []
    for move, _ in GAITS:
        armature = build_mannequin(scene)
        move(armature, 33)
        clearance.append(film(scene, armature, 33)[0][..., 2].min(1).max())
    assert clearance[0] > 0.02
    assert clearance[1] < 0.002


def test_standing_sways_over_still_feet(scene):
    armature = build_mannequin(scene)
    motion.stand(armature, 100)
    _, bones = film(scene, armature, 100)
    assert np.ptp(bones["head"][:, 0, 3]) > 0.01
    assert np.ptp(bones["foot.L"], axis=0).max() < 1e-4


def test_sitting_rests_on_the_seat_with_the_hands_at_the_grip(scene):
    armature = build_mannequin(scene)
    motion.sit(armature, 1)
    (skin,), bones = film(scene, armature, 1)
    assert skin[np.abs(skin[:, 1]) < 0.2, 2].min() == pytest.approx(motion.SEAT_HEIGHT, abs=0.01)
    assert bones["hand.L"][0, :3, 3] == pytest.approx(motion.GRIP, abs=1e-4)
