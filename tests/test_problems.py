"""The problems found before a bake: each is listed, and its button fixes it."""

import bpy
import pytest
from shots import box, floor, mesh, person
from sidebar import activate, press, says, sidebar

import sinew
from sinew.addon.workspace import problems, selection


def shin(hero):
    return hero.pose.bones["shin.L"].sinew


def waves_in_bullet(_hero):
    bpy.context.scene.sinew.solver = "BLENDER"
    floor().modifiers.new("Bevel", "BEVEL")  # which does not move
    floor(-1).modifiers.new("Wave", "WAVE")


def lost_bone(hero):
    sinew.add_hit(hero, "head", 2).sinew.hit.bone = "tail"


def deleted_character(_hero):
    other = person(3, name="Other", at=(3, 0, 0))
    sinew.bake()
    bpy.data.objects.remove(other)


FAULTS = {
    "Add Floor": lambda hero: setattr(hero.sinew, "strength", 0.5),
    "Use Pose Position": lambda hero: setattr(hero.data, "pose_position", "REST"),
    "Treat as 1.8 m Tall": lambda hero: setattr(hero, "scale", (100, 100, 100)),
    "Pin It": lambda hero: setattr(shin(hero), "pin_target", floor()),
    "Swap Them": lambda hero: sinew.set_bones(hero, "shin.L", bend_min=2.5, bend_max=-0.2),
    "Widen Limits": lambda hero: setattr(shin(hero), "bend_max", 0.1),
    "Leave It Out": lambda hero: mesh("Point", [(0, 0, 0)], []),
    "Hit the Nearest Body": lost_bone,
    "Use MuJoCo": waves_in_bullet,
    "Delete It": deleted_character,
}
REFUSED = {"Leave It Out", "Hit the Nearest Body", "Use MuJoCo"}  # a bake stops at these


@pytest.fixture
def hero(scene):
    return activate(person(12, "run"))


def test_a_fresh_set_up_has_none(scene, hero):
    assert problems.find(scene) == [] and "Problems" not in sidebar()


@pytest.mark.parametrize("remedy", FAULTS)
def test_the_button_fixes_it(scene, hero, remedy):
    FAULTS[remedy](hero)
    assert [problem.remedy for problem in problems.find(scene)] == [remedy]
    assert press(sidebar()["Problems"], remedy) == {"FINISHED"}
    assert "Problems" not in sidebar()


@pytest.mark.parametrize("remedy", sorted(set(FAULTS) - REFUSED))
def test_the_report_has_it_too(scene, hero, remedy):
    scene.frame_end = 12 if remedy == "Widen Limits" else 3
    FAULTS[remedy](hero)
    (problem,) = problems.find(scene)
    report = sinew.bake()
    assert report.warnings[0].text == problem.text
    assert (report.warnings[0].object, report.warnings[0].bone) == (
        problem.object.name,
        problem.bone,
    )


def test_a_bouncing_prop_is_one_only_for_blenders_solver(scene, hero):
    ball = activate(box((5, 5, 5), (6, 6, 6), is_prop=True))
    bpy.ops.rigidbody.object_add()
    ball.rigid_body.restitution = 0.5
    assert problems.find(scene) == []
    scene.sinew.solver = "BLENDER"
    assert [(each.object, each.remedy) for each in problems.find(scene)] == [(ball, "Use MuJoCo")]


def test_one_without_a_fix_leads_to_its_object(hero):
    arrow = sinew.add_hit(hero, "head", 99)
    arrow.name = '{odd} "name"'
    listed = sidebar()["Problems"]
    assert says(listed, f'"{arrow.name}" lands at frame 99')
    press(listed, "Select")
    assert bpy.context.object == arrow


def test_one_about_a_bone_leads_to_it(hero):
    FAULTS["Swap Them"](hero)
    activate(box((5, 5, 5), (6, 6, 6)))
    press(sidebar()["Problems"], "")
    assert selection.active_bone(hero).name == "shin.L"


def test_fixing_one_that_is_gone_is_refused(hero):
    FAULTS["Use Pose Position"](hero)
    listed = sidebar()["Problems"]
    hero.data.pose_position = "POSE"
    with pytest.raises(RuntimeError, match="gone already"):
        press(listed, "Use Pose Position")


def test_an_excluded_collider_is_one(scene, hero):
    slab, spare = floor(), bpy.data.collections.new("Spare")
    scene.collection.children.link(spare)
    scene.collection.objects.unlink(slab)
    spare.objects.link(slab)
    bpy.context.view_layer.layer_collection.children["Spare"].exclude = True
    assert [(each.object, each.remedy) for each in problems.find(scene)] == [(slab, "Leave It Out")]


def test_characters_that_carry_each_other_are_baked_with_a_warning(scene, hero):
    other, scene.frame_end = person(3, name="Other", at=(3, 0, 0)), 3
    for rider, carrier in ((hero, other), (other, hero)):
        tie = rider.constraints.new("COPY_ROTATION")
        tie.target, tie.subtarget, tie.influence = carrier, "hips", 0.01
    warnings = sinew.bake().warnings
    assert [each.object for each in warnings if "carried by" in each.text] == ["Mannequin", "Other"]
