"""Any program, cut into two headers and a main file, compiles the same cold, warm and uncached."""

import random
import re

from support.c_mutation import mutants
from support.tools import ROOT

from cfront.api.pipeline import Compilation
from cfront.basic.flags import parse_flags
from cfront.basic.render import render

# Without `static`, a definition gives output and so never waits to be used.
DEFINITION = re.compile(r"^((?:int|long|void|unsigned|char) [\w *]+\([^;{]*\) \{)", re.MULTILINE)


def outcome(main, headers, *flags):
    options = parse_flags(["-Wall", "-Wextra", "-Wcore-portability", *flags]).options
    options.headers = headers
    compilation = Compilation(options, "main.c", main)
    return compilation.ir(), render(compilation.diagnostics.reported)


def split(source, generator):
    source = DEFINITION.sub(
        lambda match: generator.choice(["", "static ", "static inline "]) + match[1], source
    )
    lines = source.splitlines(keepends=True)
    depth, ends = 0, [0]
    for number, line in enumerate(lines):
        depth += line.count("{") - line.count("}")
        if depth == 0:
            ends.append(number + 1)
    a, b, c = sorted(generator.choice(ends) for _ in range(3))
    first, between, second, rest = (
        "".join(lines[i:j]) for i, j in [(0, a), (a, b), (b, c), (c, None)]
    )
    names = re.findall(r"^static [\w *]+ (\w+) \(", source, re.MULTILINE)
    uses = "".join(f"void *use_{name} = {name};" for name in names if generator.random() < 0.3)
    main = f'#include "a.h"\n{between}\n#include "b.h"\n{rest}\n{uses}'
    return main.encode(), {"a.h": first.encode(), "b.h": second.encode()}


def test_split_programs(project):
    paths = [path for name in ("codegen", "sema") for path in (ROOT / "tests" / name).rglob("*.c")]
    texts = [path.read_text() for path in sorted(paths)]
    seeds = [text for text in texts if "#include" not in text and len(text) < 4000]
    generator = random.Random(1)
    for source in mutants(seeds, 150, seed=3, changes=[0, 0, 1]):
        main, headers = split(source, generator)
        expected = outcome(main, headers, "--no-cache")
        assert outcome(main, headers) == expected
        assert outcome(main, headers) == expected
    assert len(project.entries()) > 50
