"""All or nothing: what is built can be thrown away, and putting it in place cannot be stopped."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import bpy


@contextmanager
def undone_on_failure() -> Iterator[None]:
    """If the block fails or is interrupted, delete what it added to the file."""
    before = _blocks()
    try:
        yield
    except BaseException:
        with uninterrupted():
            bpy.data.batch_remove(_blocks() - before)
        raise


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl+C takes effect after the block."""
    handler, caught = signal.getsignal(signal.SIGINT), []
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # Python would raise nothing here
        return
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])


def _blocks() -> set[bpy.types.ID]:
    return {*bpy.data.objects, *bpy.data.armatures, *bpy.data.actions, *bpy.data.scenes}
