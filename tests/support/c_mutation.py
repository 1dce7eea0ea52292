"""Makes small changes to valid C, and finds out what cfront and clang make of the result."""

import random
import re
import subprocess

from llvmlite import binding

from cfront.api.pipeline import Compilation
from cfront.basic.flags import parse_flags
from support.tools import CLANG

_TOKEN = re.compile(
    r"""^[ \t]*\#(?:.*\\\n)*.*\n|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w.]*\d[\w.]*|\w+"""
    r"|\.\.\.|<<=|>>=|->|::|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S",
    re.MULTILINE,
)
_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*")|//.*|/\*(?s:.*?)\*/""")
# Tokens that can stand in for each other, so that many mutants get past the parser.
_FAMILIES = [
    "void char short int long unsigned signed float double _Bool __int128".split(),
    "const volatile restrict _Atomic static extern register inline typedef auto".split(),
    "+ - * / % & | ^ << >> < > <= >= == != && || , = += -= *= /= &= <<=".split(),
    "! ~ - * & ++ -- sizeof _Alignof (void) (long) (char*)".split(),
    "0 1 -1 2 64 255 0x7fffffff 0xffffffffffffffff 1.5 'a' \"text\" (void*)0 {} {0}".split(),
    "struct union enum".split(),
    ". ->".split(),
    "break continue return".split(),
    "if while switch".split(),
    "( ) [ ] { } ; : ? ... [] [2] () :3".split(),
    [
        f"__attribute__(({text}))"
        for text in (
            'packed aligned(16) weak used noinline section("s") btf_decl_tag("d") '
            'btf_type_tag("t") preserve_access_index address_space(1)'
        ).split()
    ],
]


def tokens_of(text):
    """A directive is one token."""
    return _TOKEN.findall(_COMMENT.sub(lambda match: match[1] or " ", text))


def mutants(seeds, count, seed, changes=(1, 1, 2)):
    """Gives `count` programs, each one of `seeds` with one of these numbers of changes."""
    generator = random.Random(seed)
    programs = [tokens_of(text) for text in seeds]
    for _ in range(count):
        tokens = list(generator.choice(programs))
        for _ in range(generator.choice(changes)):
            _mutate(tokens, generator)
        text = " ".join(f"\n{token}" if "\n" in token else token for token in tokens)
        yield re.sub(r"([;{}]) (?=[\w}])", r"\1\n", text) + "\n"


def _mutate(tokens, generator):
    at, other = generator.randrange(len(tokens)), generator.randrange(len(tokens))
    family = next((each for each in _FAMILIES if tokens[at] in each), None)
    choice = generator.random()
    if choice < 0.55:
        is_name = tokens[at].isidentifier()
        names = [token for token in tokens if token.isidentifier()] if is_name else None
        tokens[at] = generator.choice(family or names or _FAMILIES[4])
    elif choice < 0.75:
        tokens.insert(at, generator.choice(generator.choice(_FAMILIES)))
    elif choice < 0.85:
        tokens[at : at + generator.choice([1, 1, 2, 5])] = [""]
    elif choice < 0.92:
        tokens[at], tokens[other] = tokens[other], tokens[at]
    else:
        ends = [index + 1 for index, token in enumerate(tokens) if token == ";"] or [0]
        start = generator.randrange(len(ends))
        place = generator.choice(ends)
        tokens[place:place] = tokens[ends[start - 1] : ends[start]]


def first_error(source, flags):
    """What cfront's Sema says against the program, if anything.

    Accepted C goes on to IR, which must be valid, and to an object; a fault in cfront raises.
    """
    compilation = Compilation(parse_flags(flags).options, "mutant.c", source.encode())
    if compilation.parse() is None:
        return next(each for each in compilation.diagnostics.reported if each.is_error)
    ir = compilation.ir()
    if ir is not None:
        with binding.create_context() as context, binding.parse_assembly(ir, context) as module:
            module.verify()
        if compilation.options.target.is_bpf:
            compilation.object()
    return None


def clang_error(source, flags):
    """clang's first error, or None. A few programs keep clang busy for minutes."""
    command = [CLANG, "-fsyntax-only", *flags, "-x", "c", "-"]
    try:
        done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=3)
    except subprocess.TimeoutExpired:
        return "clang takes too long"
    lines = done.stderr.decode("latin-1").splitlines()
    return (
        next((line for line in lines if " error: " in line), "crash") if done.returncode else None
    )
