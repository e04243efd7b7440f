"""Blender writes only binary FBX. This turns one into the ASCII kind, as Maya and Max can save."""

import base64
from array import array


def write_as_ascii(source, target):
    from io_scene_fbx.parse_fbx import parse

    root, version = parse(str(source))
    lines = [f"; FBX {'.'.join(str(version)[:3])} project file"]
    lines += [line for node in root.elems if node.id != b"FileId" for line in _lines(node)]
    target.write_text("\n".join([*lines, ""]), "utf-8")


def _lines(node):
    name, first = node.id.decode(), node.props[0] if node.props else None
    if isinstance(first, array):
        values = first
        if name == "KeyAttrDataFloat":  # written as the integers that have the same bits
            values = array("i", first.tobytes())
        return [f"{name}: *{len(values)} {{", f"\ta: {','.join(map(repr, values))}", "}"]
    head = f"{name}: {', '.join(map(_word, node.props, node.props_type))}"
    if not node.elems and node.props:
        return [head]
    return [f"{head} {{", *(f"\t{line}" for child in node.elems for line in _lines(child)), "}"]


def _word(value, kind):
    if kind == ord("R"):
        return f'"{base64.b64encode(value).decode()}"'
    if kind == ord("S"):
        return '"' + "::".join(value.decode().split("\0\1")[::-1]).replace('"', "&quot;") + '"'
    return ("T" if value else "F") if isinstance(value, bool | bytes) else repr(value)
