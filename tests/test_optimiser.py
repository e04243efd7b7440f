"""The optimiser's algebra, against dense solutions and finite differences."""

import creatures
import numpy as np
import pytest
from shots import person

from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.model.joint_space import to_joints
from sinew.addon.ragdoll.planning.optimiser import likeness, support
from sinew.addon.ragdoll.planning.optimiser.balance import Balanced, Heavy
from sinew.addon.ragdoll.planning.optimiser.banded import Banded
from sinew.addon.ragdoll.planning.optimiser.contact import KeepOut, Touches
from sinew.addon.ragdoll.planning.optimiser.physique import Physique
from sinew.addon.ragdoll.planning.optimiser.trial import Trial


def test_banded_least_squares_agree_with_dense_ones():
    random, rows, columns = np.random.default_rng(1), 7, 3
    track, errors = random.normal(size=(rows, columns)), random.normal(size=(rows - 2, 2))
    slopes = random.normal(size=(3, rows - 2, 2, columns))
    system = Banded(rows, columns)
    system.add(errors, slopes)
    for order in range(3):
        system.add_differences(order, np.full(columns, order + 1.0), track)

    def every_error(step):
        moved = sum(own @ step[n : n + rows - 2, :, None] for n, own in enumerate(slopes))
        bends = ((order + 1) ** 0.5 * np.diff(track + step, order, axis=0) for order in range(3))
        return np.concatenate([errors + moved[..., 0], *bends], axis=None)

    start = every_error(0 * track)
    dense = [every_error(step) - start for step in np.eye(track.size).reshape(-1, *track.shape)]
    expected = np.linalg.lstsq(np.transpose(dense), -start, None)[0]
    assert system.solve().ravel() == pytest.approx(expected)


def test_the_best_pushes_leave_missing_only_what_none_can_give():
    random = np.random.default_rng(2)
    wrenches, wanted = 100 * random.normal(size=(200, 9, 6)), 50 * random.normal(size=(200, 6))
    missing = support._missing(wrenches, wanted)
    amounts = np.maximum(wrenches @ missing[..., None], 0)
    assert missing + (amounts * wrenches).sum(1) == pytest.approx(wanted, abs=1e-6)


def test_every_term_has_the_slope_of_its_cost(scene):
    character, _ = creatures.shot_of(person(8, "walk"))
    physique, random = Physique.of(character, 0), np.random.default_rng(3)
    joints, rows = to_joints(character.bodies, character.motion), len(character.motion)
    change = 0.2 * random.normal(size=(rows, len(physique.freedoms)))
    trial, feet = (
        Trial(physique, joints, change),
        np.array([leg.foot for leg in character.bodies.anatomy.legs]),
    )

    one_point = np.arange(physique.points.shape[1]) == [[5], [9]]
    ups, ones = np.tile(rot.unit(np.array([0.2, 0, 1])), (rows, 2, 1)), np.ones((rows, 2))
    touches = Touches(feet, one_point, ups, 0 * ones, ones, ones[1:])
    bearing = support.Bearing(
        support.Support.of(trial, touches, ones, 0.01, 0.05),
        np.tile([1, 1, 1, 0.1, 0.1, 0.1], (rows, 1)),
    )
    terms = [
        likeness.WithinLimits(0.1),
        likeness.InPlace(feet, np.zeros((rows, 2, 3)), np.ones(3), far=0.1),
        likeness.Level(3, np.array([0.0, 1, 0]), ones[:, :1]),
        KeepOut(lambda points: (points[..., 2], rot.UP), np.full((rows, 1), 0.5), 0.01),
        touches,
        Balanced.on(trial, feet, trial.centres[:, feet], ones, ones, 1e4 * ones[:, :1]),
        Heavy(feet[:1], ones[2:]),
        support.Supported(support.Masses.of(physique, rows), 5.0, -9.81 * rot.UP, (bearing,), 1.0),
    ]
    nudge = 1e-7 * random.normal(size=change.shape)
    for term in terms:
        system = Banded(*change.shape)
        for cost in term(trial):
            cost.add_to(system)
        more, less = (
            sum(cost.value for cost in term(Trial(physique, joints, change + sign * nudge)))
            for sign in (1, -1)
        )
        slope = (system._normal_equations()[1] * nudge).sum()
        assert slope == pytest.approx((more - less) / 4, rel=2e-3), type(term)
        assert abs(slope) > 1e-9
