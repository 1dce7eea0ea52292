"""AMDGPU metadata: MessagePack in, and out in the YAML layout that LLVM's tools print."""

import json
import math
import re
from collections.abc import Iterator

import msgpack

MAX_DEPTH = 64  # real metadata nests five deep
_VALUE_COLUMN = 17
_PLAIN = re.compile(r"(?![-, ])[A-Za-z0-9_^., -]+(?<! )")
_NOT_A_STRING = re.compile(r"|true|false|[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0x[0-9a-fA-F]+")
_RESERVED_WORDS = {"null", "Null", "NULL", "True", "TRUE", "False", "FALSE"}


def unpack(data: bytes) -> dict[object, object] | None:
    """The map that `data` encodes, or None if it is anything else."""
    try:
        document = msgpack.unpackb(data, strict_map_key=False, unicode_errors="surrogateescape")
    except (ValueError, TypeError, msgpack.UnpackException):
        return None
    return document if isinstance(document, dict) and _is_plain(document, MAX_DEPTH) else None


def _is_plain(node: object, depth: int) -> bool:
    """Whether `node` holds only what YAML and JSON can say, at most `depth` deep."""
    if isinstance(node, dict):
        return all(isinstance(key, str | int) for key in node) and _is_plain(
            [*node.values()], depth
        )
    if isinstance(node, list):
        return depth > 0 and all(_is_plain(item, depth - 1) for item in node)
    if isinstance(node, float):
        return math.isfinite(node)
    return node is None or isinstance(node, str | int | bytes)


def lines(node: object) -> Iterator[str]:
    """The YAML lines of `node`, with the keys of each map sorted."""
    if isinstance(node, dict) and node:
        for key in sorted(node, key=lambda key: (isinstance(key, str), key)):
            label, value = f"{_scalar(key)}:", node[key]
            if isinstance(value, dict | list) and value:
                yield label
                yield from (f"  {line}" for line in lines(value))
            else:
                yield f"{label} ".ljust(_VALUE_COLUMN) + _scalar(value)
    elif isinstance(node, list) and node:
        for item in node:
            for number, line in enumerate(lines(item)):
                yield f"  {line}" if number else f"- {line}"
    else:
        yield _scalar(node)


def _scalar(value: object) -> str:
    if isinstance(value, bytes):
        value = value.hex()
    if not isinstance(value, str) or not (value.isascii() and value.isprintable()):
        return json.dumps(value, ensure_ascii=False)
    if _NOT_A_STRING.fullmatch(value):
        return f"!str '{value}'"
    if _PLAIN.fullmatch(value) and value not in _RESERVED_WORDS:
        return value
    return "'" + value.replace("'", "''") + "'"
