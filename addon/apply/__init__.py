"""Put the baked result on the source rig's own controls."""

from .applying import Applied, apply, apply_steps, why_not
from .original import original_animation
from .solving import Options

__all__ = ["Applied", "Options", "apply", "apply_steps", "original_animation", "why_not"]
