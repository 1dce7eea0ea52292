"""What `-H` and `-MJ` tell about a compile."""

from __future__ import annotations

import json
import os

from cfront.basic.invocation import Invocation, UsageError
from cfront.basic.paths import DELETED, is_lost
from cfront.basic.source import NOWHERE, SourceFile, Sources

_OUTPUT_FLAGS = ("-o", "-MJ", "-MF", "-MT", "-MQ")


def header_tree(sources: Sources, main_file: SourceFile, entered: list[SourceFile]) -> str:
    """A line for each header that the main file leads to, after a dot for each level."""
    depths = {main_file: 0}
    lines: list[str] = []
    for file in entered:
        includer = None if file.included_at == NOWHERE else sources.file(file.included_at)
        if includer in depths:
            depths[file] = depths[includer] + 1
            lines.append(f"{'.' * depths[file]} {file.name}\n")
    return "".join(lines)


def database_entry(call: Invocation, source: str, output: str | None) -> bytes:
    """An entry of compile_commands.json, with a comma after it so that files can be joined."""
    if is_lost(os.curdir):
        raise UsageError(f"cannot use -MJ: {DELETED}")
    arguments = ["cfront", f"--target={call.options.target.triple}"]
    words = iter(call.flags)
    for word in words:
        if word in _OUTPUT_FLAGS:
            next(words)
        elif not word.startswith(("-M", "-o", "--output=")):
            arguments.append(word)
    entry: dict[str, object] = {"directory": os.getcwd(), "file": source}
    if output is not None:
        entry["output"] = output
    entry["arguments"] = [*arguments, source, *(["-o", output] if output else [])]
    return f"{json.dumps(entry)},\n".encode()
