"""Moved."""

from .get_up.script import LEAD_IN

__all__ = ["LEAD_IN"]
