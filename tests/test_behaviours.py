"""What holds for every behaviour, on both solvers, because the frame loop gives it to them all."""

import random
import re
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
import shots
from rehearsing import shot_of_scene

import sinew
from sinew.addon.progress import finish
from sinew.addon.ragdoll.behaviours import BEHAVIOURS
from sinew.addon.ragdoll.control.controller import Controller
from sinew.addon.ragdoll.maths import memory
from sinew.addon.solvers import simulate
from sinew.addon.solvers.bullet import world as bullet
from sinew.addon.solvers.mujoco import world as mujoco

FRAMES = 22


def living(action="stand", frames=FRAMES):
    armature = shots.person(frames, action)
    armature.sinew.reflexes = True
    shots.floor()
    return armature


def shoved():
    sinew.add_hit(living(), "chest", 4)


def floored():
    armature = living()
    armature.sinew.knock_down = True
    sinew.add_hit(armature, "chest", 4, speed=8)


def blasted():
    living()
    sinew.add_blast((0, -1.5, 0.3), 4)


def blocked():
    living("walk").sinew.awareness = False
    shots.wall(-0.75)


def glancing():
    living("walk")
    shots.box((0.55, -9, 0), (0.75, 9, 3)).rotation_euler.z = np.radians(-35)


def tripped():
    living("walk")
    shots.box((-1, -0.5, 0.17), (1, -0.46, 0.21))


def led():
    armature = living()
    hand = shots.play(armature).head("hand.R")[0]
    leader = shots.empty()
    shots.key(leader, "location", {3: hand, FRAMES: hand + np.array([0, -0.6, 0])})
    sinew.add_hold(armature, "hand.R", leader, 2)


def revived():
    armature = shots.person(FRAMES)
    armature.sinew.rejoin_in_place = True
    shots.key(armature, "sinew.strength", {3: 1, 4: 0, 8: 0, 9: 1})
    shots.floor()


def risen():
    armature = living(frames=36)
    bpy.context.scene.gravity.z *= 5  # for a short fall
    shots.key(armature, "sinew.strength", {1: 0, 20: 0, 21: 1})


def uphill():
    armature = shots.person(FRAMES, "walk")
    armature.sinew.reflexes = True
    shots.sheet([(2, -0.4), (-4, 0.8)])
    sinew.add_hit(armature, "chest", 4, (1, 0, 0), speed=2)


def pressed():
    shots.person(FRAMES)
    shots.key(shots.box((-1, -1, -1), (1, 1, 0)), "location", {4: (0, 0, -0.5), 30: (0, 0, -0.3)})
    shots.box((-1, -1, 1.83), (1, 1, 2), "Ceiling")


def directed():
    armature = shots.person(FRAMES)
    sinew.set_bones(armature, "hand.L", mode="PINNED", pin_target=shots.empty())
    sinew.set_bones(armature, "head", rotation_target=shots.empty())
    sinew.set_bones(armature, "forearm.R", looseness=0.6)
    bpy.ops.object.effector_add(type="WIND", rotation=(0, 1.5, 0))


def clothed():
    armature = shots.person(FRAMES, "run")
    sinew.set_bones(armature, "hand.L", looseness=0.6, pushed="ALWAYS")
    sinew.set_bones(armature, "head", jiggle=0.3)


def laden():
    armature = shots.person(FRAMES)
    x, y, z = shots.play(armature).head("hand.L")[0]
    crate = shots.box((x - 0.05, y - 0.3, z), (x + 0.05, y - 0.2, z + 0.1), is_prop=True, mass=2)
    shots.box((x - 0.04, y - 0.29, 0), (x + 0.04, y - 0.21, z))
    sinew.add_hold(armature, "hand.L", crate, 1, FRAMES - 4)
    sinew.add_hold(armature, "hand.R", shots.empty(at=(0, 0, 3)), 1, length=2.15)


def acting():
    armature = living()
    for kind, first, last in (
        ("LOOK", 2, 12),
        ("REACH", 3, 9),
        ("GUARD", 12, 18),
        ("DAZED", 8, 20),
    ):
        sinew.add_act(armature, kind, first, last)


def wounded():
    armature = living("walk")
    for bone in ("thigh.L", "forearm.R"):
        sinew.add_hit(armature, bone, 3, speed=0.5).sinew.hit.wound = 1


def felled():
    armature = living()
    for kind, first in (("COLLAPSE", 2), ("FALL", 8), ("WRITHE", 10)):
        sinew.add_act(armature, kind, first)


def cornered():
    sinew.add_hit(living(), "chest", 4, (0, -1, 0), 6)
    shots.wall(-0.75)


def dropped():
    armature = shots.person(FRAMES)
    armature.sinew.reflexes = True
    shots.box((-2, -2, -0.3), (2, 0.3, 0))
    shots.floor(-4)
    sinew.add_hit(armature, "chest", 2, speed=6)


def wary():
    living("walk")
    shots.key(shots.box((-0.1,) * 3, (0.1,) * 3), "location", {1: (0, -9, 1.6), 30: (0, -1, 1.6)})
    fallen = shots.person(FRAMES, name="Fallen", at=(-1.1, -1.3, 0.14))
    fallen.rotation_euler = (-np.pi / 2, 0, -np.pi / 2)


def posed():
    armature = living()
    sinew.bake()
    figure = sinew.add_pose(armature, 8)
    figure.sinew.pose.lead_in = 0.15
    figure.pose.bones["upper_arm.L"].rotation_quaternion.x += 0.1
    armature.pose.bones["head"].sinew.looseness = 0.2  # so that it is simulated to the end


def unburdened():
    sinew.carry(
        living(), shots.box((0, 0, 0), (0.3,) * 3, is_prop=True), 1
    ).sinew.hold.breaks_at = 5


# Each shot, with the behaviours that it is there for.
SHOTS = {
    shoved: "Hits Balance Flail",
    acting: "Look Reach Guard Dazed",
    wounded: "Clutch Limp Favour",
    felled: "Collapse Fall Writhe StayDown",
    cornered: "Steady Glance",
    dropped: "Teeter Grab Land",
    wary: "Shield StepOver",
    floored: "KnockDown Brace",
    blasted: "Blasts",
    blocked: "Halt GiveWay Flinch",
    glancing: "Veer",
    tripped: "Trip StepFree",
    led: "Led",
    revived: "SoftLimits Settle Rejoin",
    risen: "GetUp",
    uphill: "Terrain",
    pressed: "Duck PlantFeet",
    clothed: "Drape Jiggle",
    laden: "Holds LetThrough",
    unburdened: "EmptyHanded",
    posed: "Poses",
    directed: "Wind Aim Pins",
}


def run(solver, shot, **changes):
    """The bodies' positions, and how many frames were simulated."""
    steps, engine = [], (mujoco if solver == "MUJOCO" else bullet).World
    with pytest.MonkeyPatch.context() as patch:
        step = engine.step
        patch.setattr(engine, "step", lambda *given: steps.append(step(*given)))
        patch.setattr(engine, "save_every", shot.frame_count * 2 // 3)
        take = finish(simulate(replace(shot, **changes), solver))
    return np.concatenate([part.motion.position for part in take], axis=1), len(steps)


def check_shortcuts_and_resuming(solver, is_chaotic=False):
    """Returns the motion, and the share of the frames that were simulated."""
    shot = shot_of_scene()
    memory.forget()
    quick, simulated = run(solver, shot)
    plain = run(solver, shot, shortcuts=False)[0]
    apart = np.abs(quick - plain).max((1, 2))
    # Bullet only keeps near to the animation, and a stagger or a fall magnifies that: there, only
    # the first frames can be the same.
    if is_chaotic and solver == "BLENDER":
        apart = apart[: shot.frame_count - simulated + 2]
    assert apart.max() < (0.005 if solver == "MUJOCO" else 0.03)

    # An edit that changes nothing: the damping of a custom motor, where none is in use.
    first, *others = shot.characters
    ratios = first.controls.damping_ratio.copy()
    ratios[-3:] /= 2
    edited = replace(first, controls=replace(first.controls, damping_ratio=ratios))
    resumed, again = run(solver, replace(shot, characters=(edited, *others)))
    assert 0 < again <= shot.frame_count // 3 + 1
    assert (resumed == quick).all()
    return quick, simulated / (shot.frame_count - 1)


def test_every_behaviour_has_a_shot():
    assert sorted(" ".join(SHOTS.values()).split()) == sorted(kind.__name__ for kind in BEHAVIOURS)


@pytest.mark.parametrize("stage", SHOTS)
def test_the_same_with_shortcuts_off_and_when_resumed(solver, stage):
    stage()
    chaotic = shoved, blasted, cornered, glancing, floored, tripped, revived, felled, dropped
    check_shortcuts_and_resuming(solver, is_chaotic=stage in chaotic)


@pytest.mark.parametrize(
    "stage", [blocked, *(pytest.param(s, marks=pytest.mark.slow) for s in SHOTS if s != blocked)]
)
def test_their_order_changes_nothing(scene, stage, monkeypatch):
    stage()
    shot = replace(shot_of_scene(), shortcuts=False)
    expected, shuffled = run("MUJOCO", shot)[0], BEHAVIOURS[::-1]
    monkeypatch.setattr("sinew.addon.ragdoll.run.frames.BEHAVIOURS", shuffled)
    assert (run("MUJOCO", shot)[0] == expected).all()
    random.Random(stage.__name__).shuffle(shuffled)
    assert (run("MUJOCO", shot)[0] == expected).all()


@pytest.mark.parametrize("action", ["stand", "walk", "run"])
def test_exact_when_untouched_though_every_frame_is_simulated(solver, action, monkeypatch):
    living(action).sinew.knock_down = True
    shot, awake, command = shot_of_scene(), set(), Controller.command

    def watched(controller, frame):
        awake.update(kind.__name__ for kind in controller.memory.states)
        return command(controller, frame)

    monkeypatch.setattr(Controller, "command", watched)
    positions, simulated = run(solver, shot, shortcuts=False)
    assert simulated == FRAMES - 1
    error = np.abs(positions - shot.characters[0].motion.position).max()
    assert error < 0.002
    assert awake <= {"KnockDown"}  # it only watches


def test_a_new_behaviour_is_one_class_and_one_line(solver):
    page = (Path(__file__).resolve().parents[1] / "docs/dev/architecture.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    source = shots.play(shots.person(36))
    BEHAVIOURS.append(names["Nod"])
    try:
        simulated = check_shortcuts_and_resuming(solver)[1]
        turns = np.linalg.norm(
            shots.baked(bpy.data.objects["Mannequin"]).axis("head") - source.axis("head"), axis=1
        )
    finally:
        BEHAVIOURS.pop()
    assert simulated < 0.5
    assert turns[:21].max() < 1e-5 and turns[25] == pytest.approx(0.4, abs=0.04)


def test_contacts_tell_their_impulse(solver):
    bpy.context.scene.frame_end = 12
    shots.box((-0.2, -0.2, 0), (0.2, 0.2, 0.4), is_prop=True, mass=5)
    shots.floor()
    (take,) = finish(simulate(shot_of_scene(), solver))
    impulse = sum(contact.impulse for contact in take.contacts if contact.frame > 5)
    assert impulse == pytest.approx((0, 0, 5 * 9.81 * 6 / 30), abs=0.3)
