"""Random integer functions, and an interpreter of their optimised IR that reports every operand."""

import operator
import random

from cfront.verifier.conditions import comparison
from cfront.verifier.ranges import operation
from cfront.verifier.syntax import between, number_of, width_of
from cfront.verifier.writer import Use

TYPES = [
    f"{sign} {name}" for sign in ("signed", "unsigned") for name in ("char", "short", "int", "long")
]
NUMBERS = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 100, 127, 128, 255, 256, -1, -3]
NAMES = "abcd"


def random_function(name: str, rng: random.Random) -> str:
    def number():
        return rng.choice(NUMBERS)

    def value(depth=2):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(NAMES)
        a, b = value(depth - 1), value(depth - 1)
        return rng.choice(
            [
                f"({a} {rng.choice('+-&|^*')} {number()})",
                f"({a} {rng.choice('+-+-&|^')} {b})",
                f"({a} {rng.choice('/%')} {rng.choice([3, 4, 10, 60])})",
                f"({a} {rng.choice(['<<', '>>'])} {rng.choice([1, 2, 5, 24, f'({b} & 7)'])})",
                f"({rng.choice(TYPES)}){a}",
                f"({test(0)} ? {a} : {rng.choice([b, number()])})",
                f"({a} {rng.choice('<>')} {b} ? {a} : {b})",
                f"__builtin_{rng.choice(['popcount', 'ctz', 'clz'])}({a} | 64)",
            ]
        )

    def test(depth=1):
        if depth and rng.random() < 0.4:
            return f"({test(depth - 1)} {rng.choice(['&&', '||'])} {test(depth - 1)})"
        relation = rng.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"({value(depth)} {relation} {rng.choice([number(), number(), value(0)])})"

    def block(depth):
        return " ".join(statement(depth) for _ in range(rng.randint(1, 3)))

    def statement(depth):
        x, kind = rng.choice(NAMES), rng.randrange(10 if depth else 4)
        if kind < 4:
            jump = f"if {test()} goto {rng.choice(['first', 'second'])};"
            return [f"{x} = {value()};", f"{x}++;", f"note({value()});", jump][kind]
        first, second = block(depth - 1), block(depth - 1)
        if kind == 4:
            cases = [f"case {n}:" for n in rng.sample(NUMBERS[:14], 3)]
            return f"switch ({value(1)}) {{ {cases[0]} {first} {cases[1]} {cases[2]} {second} }}"
        if kind == 5:
            step = rng.choice(["++", "--", "+= 3"])
            going = f"{x} {rng.choice(['<', '>', '!='])} {rng.choice([number(), value(0)])}"
            return f"for (; {going}; {x}{step}) {{ note({x}); {first} }}"
        return f"if {test()} {{ {first} }}" + rng.choice(["", f" else {{ {second} }}"])

    parameters = ", ".join(f"{rng.choice(TYPES)} {each}" for each in NAMES)
    body = f"{block(2)} first: note(a); {block(2)} second: note(b); {block(1)}"
    return f"void note(long); long {name}({parameters}) {{ {body} return {value()}; }}\n"


def signed(number: int, width: int) -> int:
    return (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


UNSIGNED = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "umin": min,
    "umax": max,
    "usub.sat": lambda a, b: max(a - b, 0),
    "ctpop": int.bit_count,
    "select": lambda condition, yes, no: yes if condition else no,
    **dict.fromkeys(["zext", "trunc", "freeze"], lambda a: a),
}
SIGNED = {
    "sdiv": quotient,
    "srem": lambda a, b: a - quotient(a, b) * b,
    "smin": min,
    "smax": max,
    "sext": lambda a: a,
    "abs": lambda a, _: abs(a),
}


def result_of(instruction, values: list[int]) -> int:
    """Raises KeyError for what it lacks."""
    opcode, width = operation(instruction), width_of(instruction.types[0])
    predicate, _, compared = comparison(instruction)
    if predicate:
        pair = [signed(each, compared) if predicate[0] == "s" else each for each in values[-2:]]
        return getattr(operator, predicate[-2:])(*pair)
    if instruction.is_mark:
        return values[-1]
    if opcode in SIGNED:
        return SIGNED[opcode](*[signed(each, width) for each in values])
    if opcode in ("shl", "lshr", "ashr"):
        number, amount = signed(values[0], width) if opcode == "ashr" else values[0], values[1]
        return number << min(amount, width) if opcode == "shl" else number >> amount
    if opcode in ("ctlz", "cttz"):
        digits = f"{values[0]:0{width}b}"
        return width - len(digits.lstrip("0") if opcode == "ctlz" else digits.rstrip("0"))
    return UNSIGNED[opcode](*values)


def operands_in_a_run(definition, arguments: list[int], most_blocks: int = 60):
    """Each use of a variable, with its value. Stops at an instruction that `result_of` lacks."""
    function = definition.code
    known = dict(zip(definition.parameters, arguments, strict=True))

    def value(name, type):
        return (known[name] if name.startswith("%") else number_of(name) or 0) % 2 ** width_of(type)

    block, source = next(iter(function.blocks.values())), ""
    for _ in range(most_blocks):
        phis = [each.read() for each in block.instructions if each.opcode == "phi"]
        taken = [Use(each, each.labels.index(source)) for each in phis]
        chosen = [(use, value(use.value, use.instruction.type)) for use in taken]
        yield from chosen
        known |= {use.instruction.name: number for use, number in chosen}
        for each in [each.read() for each in block.instructions[len(phis) : -1]]:
            values = [value(*pair) for pair in zip(each.operands, each.types, strict=True)]
            skipped = 1 + values[0] if each.opcode == "select" else -1
            yield from [(Use(each, n), v) for n, v in enumerate(values) if n != skipped]
            try:
                known[each.name] = result_of(each, values) if each.name else 0
            except (KeyError, ZeroDivisionError):
                return
        last, source = block.instructions[-1].read(), block.label
        if last.opcode == "switch":
            _, type, subject, _, label = last.text.replace(",", "").split()[:5]
            number = signed(value(subject, type), width_of(type))
            label = between(last.text, f" {type} {number}, label ", " ") or label
        elif last.opcode == "br":
            is_plain = len(last.operands) == 1
            label = last.operands[0 if is_plain else 2 - value(last.operands[0], "i1")]
        else:
            return
        block = function.blocks[label]
