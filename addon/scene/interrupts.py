"""All or nothing: what is built can be thrown away, and putting it in place cannot be stopped."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from types import FrameType

import bpy

from ..progress import Result


def undone_on_failure(work: Generator[float, None, Result]) -> Generator[float, None, Result]:
    """If `work` fails or is closed, delete what it added to the file, but not what the user did."""
    added: set[int] = set()
    try:
        while True:
            before = _blocks()
            try:
                share = next(work)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            finally:
                added |= _blocks().keys() - before.keys()
            yield share
    except BaseException:
        with uninterrupted():
            work.close()
            bpy.data.batch_remove([block for uid, block in _blocks().items() if uid in added])
        raise


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl+C until the block has ended."""
    handler, caught = signal.getsignal(signal.SIGINT), []
    if not (callable(handler) and _takes_over(lambda *arguments: caught.append(arguments))):
        yield  # Python would raise nothing here
        return
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])


def _takes_over(handler: Callable[[int, FrameType | None], None]) -> bool:
    try:
        signal.signal(signal.SIGINT, handler)
    except ValueError:  # this is not the main thread
        return False
    return True


def _blocks() -> dict[int, bpy.types.ID]:
    kinds = bpy.data.objects, bpy.data.armatures, bpy.data.actions, bpy.data.scenes
    return {block.session_uid: block for kind in kinds for block in kind}
