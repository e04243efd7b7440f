"""Text in the user's language."""

from bpy.app.translations import pgettext_iface


def say(template: str, **values: object) -> str:
    """Translate, then fill in: the user's own names are never translated."""
    return str(pgettext_iface(template)).format(**values)
