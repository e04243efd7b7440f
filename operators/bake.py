"""The Bake button."""

import math
from collections.abc import Generator

import bpy
from bpy.types import Event

from ..addon import api, settings
from ..addon.commands.bake import is_rendering, require_no_render
from ..addon.progress import finish
from ..addon.scene.evaluate.edit_mode import out_of_edit_mode
from ..addon.solvers.abilities import unavailable
from ..addon.translations import retell, say
from ..addon.workspace import live, state, typed
from ..addon.workspace.background import SLICE, RunningBake
from ..addon.workspace.typed import Context, Returned
from .base import Operator

# Any other input could change or free what the bake is reading.
_LOOKING_AROUND = ("MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF_MOTION", "TIMER")

Steps = Generator[float, None, None]


class Baking(Operator):
    """Runs its `steps` between redraws, and can be cancelled."""

    bl_options = {"UNDO"}

    def steps(self, context: Context, patience: float) -> Steps:
        """They end by telling the user what became of it."""
        raise NotImplementedError

    def status(self, share: float | None) -> str:
        """With so much done, or once it is cancelled."""
        if share is None:
            return say("Bake cancelled")
        return say("Baking: {share:.0%}. Esc cancels", share=share)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if not live.has_cast(context.scene):
            return say("There is no character to bake. Select an armature and press Set Up")
        reason = unavailable(settings.of(context.scene).solver)
        if reason and not api.aircraft_in(context.scene):
            return retell(reason)
        return ""

    def run(self, context: Context) -> None:
        live.cancel()
        require_no_render()
        with out_of_edit_mode():
            finish(self.steps(context, math.inf))
        live.settle()

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        return self.start(typed.context())

    def start(self, context: Context) -> Returned:
        if bpy.app.background:
            return self.execute(context)
        if context.mode.startswith("EDIT"):  # its undo steps hold only the edited object
            bpy.ops.object.mode_set(mode="OBJECT")
        live.cancel()
        self._job = RunningBake(context.scene, self.steps(context, SLICE))
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        if event.type == "ESC" or self._job is not RunningBake.running:
            self.cancel(context)
            self.report({"INFO"}, self.status(None))
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type.startswith(_LOOKING_AROUND) else "RUNNING_MODAL"}
        try:
            self._job.advance()
        except api.SinewError as error:
            self.tell("ERROR", error)
            return {"CANCELLED"}
        finally:
            if not RunningBake.running:
                self.cancel(context)
        if not RunningBake.running:
            live.settle()
            return {"FINISHED"}
        status = self.status(self._job.progress)
        if is_rendering():
            status = say("Waiting for the render to finish. Esc cancels the bake")
        if self._job.has_news:
            context.workspace.status_text_set(status)
        return {"RUNNING_MODAL"}

    def cancel(self, _context: bpy.types.Context) -> None:
        context = typed.context()
        RunningBake.cancel()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        state.redraw()


class SINEW_OT_bake(Baking):
    """Simulate the frame range and key the result. Esc cancels, and leaves the previous result"""

    bl_idname, bl_label = "sinew.bake", "Bake"

    def steps(self, context: Context, patience: float) -> Steps:
        result = yield from api.bake_steps(context.scene, patience)
        self.report({"INFO"}, say("Baked in {seconds:.1f} s", seconds=sum(result.seconds.values())))
        for warning in result.warnings:
            self.tell("WARNING", warning.text)


CLASSES = (SINEW_OT_bake,)
