"""The glTF format itself, for what Blender's add-on does not do."""

import json
import struct
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from .faults import Unreadable

Document = dict[str, Any]

_HEADER = struct.Struct("<4sIII4s")  # of a GLB, and of its first chunk
_CHUNK_HEADER = 8  # bytes


def document_of(path: Path) -> Document:
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        if not header.startswith(b"glTF"):
            return dict(json.loads(header + file.read()))
        _, _, total, length, _ = _HEADER.unpack(header)
        if path.stat().st_size < total:
            raise EOFError(f"it ends after {path.stat().st_size} of {total} bytes")
        return dict(json.loads(file.read(length)))


def importable(path: Path, folder: Path) -> Path:
    """`path`, or for a text file a copy in `folder`: Blender reads only UTF-8 with no mark."""
    with path.open("rb") as file:
        if file.read(4) == b"glTF":
            return path
    document = document_of(path)
    for kind in ("buffers", "images"):
        for item in document.get(kind, []):
            if not item.get("uri", "data:").startswith("data:"):
                beside = path.parent / unquote(item["uri"].replace("\\", "/"))
                if kind == "buffers" and not beside.is_file():
                    raise Unreadable(f'its data is in "{beside}", which is missing. Put it there')
                item["uri"] = quote(beside.as_posix())
    copy = folder / path.name
    copy.write_text(json.dumps(document), "utf-8")
    return copy


def scale_lengths(path: Path, factor: float) -> None:
    """Multiply every length in a GLB that Blender wrote, so that no node needs a scale for it."""
    document, chunk = _unpack(path)
    for node in document.get("nodes", []):
        if "translation" in node:
            node["translation"] = [factor * value for value in node["translation"]]
    for accessor in (document["accessors"][index] for index in _holding_lengths(document)):
        for bound in {"min", "max"} & accessor.keys():
            accessor[bound] = (np.float32(accessor[bound]) * np.float32(factor)).tolist()
        # Blender gives each accessor a view of its own, filled with floats.
        for holder in (accessor, accessor.get("sparse", {}).get("values", {})):
            if "bufferView" in holder:
                view = document["bufferViews"][holder["bufferView"]]
                start = _CHUNK_HEADER + view.get("byteOffset", 0)
                values = np.frombuffer(chunk, "<f4", view["byteLength"] // 4, start)
                lengths = values.reshape(-1, 16)[:, 12:15] if accessor["type"] == "MAT4" else values
                lengths *= np.float32(factor)
    _pack(path, document, chunk)


def split_clip(path: Path, lengths: dict[str, int]) -> None:
    """Cut the one clip of a GLB that Blender wrote into clips of so many frames, by name.

    Each new accessor is a window on an old one. As every clip starts at time 0 and has a key on
    each frame, its times are the first few of the whole.
    """
    document, chunk = _unpack(path)
    (whole,), accessors = document["animations"], document["accessors"]
    total, windows = sum(lengths.values()), dict[tuple[int, int, int], int]()

    def window(index: int, keys: int, first: int, count: int) -> int:
        if (index, first, count) not in windows:
            old = accessors[index]
            view = document["bufferViews"][old["bufferView"]]
            stride, start = view["byteLength"] // keys, _CHUNK_HEADER + view.get("byteOffset", 0)
            new = old | {"byteOffset": first * stride, "count": old["count"] // keys * count}
            if "max" in old:  # only times have bounds
                new["max"] = [float(np.frombuffer(chunk, "<f4", count, start)[-1])]
            windows[index, first, count] = len(accessors)
            accessors.append(new)
        return windows[index, first, count]

    def cut(sampler: Document, first: int, count: int) -> Document:
        keys = accessors[sampler["input"]]["count"]
        if keys < total:  # it never changes
            first, count = 0, 1
        times = window(sampler["input"], keys, 0, count)
        return sampler | {"input": times, "output": window(sampler["output"], keys, first, count)}

    starts = accumulate(lengths.values(), initial=0)
    document["animations"] = [
        whole | {"name": name, "samplers": [cut(s, first, count) for s in whole["samplers"]]}
        for (name, count), first in zip(lengths.items(), starts, strict=False)
    ]
    _pack(path, document, chunk)


def add_clip_extras(path: Path, extras: Mapping[str, Document]) -> None:
    """Give the clips of a GLB these, by name. Engines hand them to the game as they are."""
    document, chunk = _unpack(path)
    for clip in document["animations"]:
        clip["extras"] = extras[clip["name"]]
    _pack(path, document, chunk)


def _unpack(path: Path) -> tuple[Document, bytearray]:
    raw = path.read_bytes()
    return document_of(path), bytearray(raw[_HEADER.size + _HEADER.unpack_from(raw)[3] :])


def _pack(path: Path, document: Document, chunk: bytearray) -> None:
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    total = _HEADER.size + len(text) + len(chunk)
    path.write_bytes(_HEADER.pack(b"glTF", 2, total, len(text), b"JSON") + text + chunk)


def _holding_lengths(document: Document) -> set[int]:
    """The accessors of vertices, morph targets, bind matrices and keyed translations."""
    parts = [part for mesh in document.get("meshes", []) for part in mesh["primitives"]]
    shapes = [shape for part in parts for shape in (part["attributes"], *part.get("targets", []))]
    return {
        *(shape["POSITION"] for shape in shapes if "POSITION" in shape),
        *(skin["inverseBindMatrices"] for skin in document.get("skins", [])),
        *(
            clip["samplers"][channel["sampler"]]["output"]
            for clip in document.get("animations", [])
            for channel in clip["channels"]
            if channel["target"]["path"] == "translation"
        ),
    }
