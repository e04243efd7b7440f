"""Put the baked result on the source rig's own controls."""

from .applying import Applied, apply, why_not
from .original import original_animation

__all__ = ["Applied", "apply", "original_animation", "why_not"]
