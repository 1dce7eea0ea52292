"""Sets of integers of one width, as a lowest and a highest number that are read modulo 2**width.

So `(-3, 4)` and `(253, 260)` are the same set of bytes. Each result holds all that it should, and
may hold more.
"""

from __future__ import annotations

Interval = tuple[int, int]


def full(width: int) -> Interval:
    return 0, (1 << width) - 1


def span(interval: Interval) -> int:
    return interval[1] - interval[0]


def unsigned(interval: Interval, width: int) -> Interval:
    low = interval[0] % (1 << width)
    high = low + span(interval)
    return full(width) if high >> width else (low, high)


def signed(interval: Interval, width: int) -> Interval:
    half = 1 << (width - 1)
    low, high = unsigned((interval[0] + half, interval[1] + half), width)
    return low - half, high - half


def wrapped(interval: Interval, width: int) -> Interval:
    return full(width) if span(interval) >= (1 << width) - 1 else interval


def union(first: Interval, second: Interval, width: int) -> Interval:
    hulls = []
    for (low, high), other in ((first, second), (second, first)):
        start = low + (other[0] - low) % (1 << width)
        hulls.append((low, max(high, start + span(other))))
    return wrapped(min(hulls, key=span), width)


def common(first: Interval, second: Interval, width: int) -> Interval:
    """If nothing is in both, the code cannot run, and `first` serves."""
    low, high = first
    start = low + (second[0] - low) % (1 << width)
    pieces = [
        (max(low, each), min(high, each + span(second)))
        for each in (start - (1 << width), start)
        if max(low, each) <= min(high, each + span(second))
    ]
    return pieces[0] if len(pieces) == 1 else min(first, second, key=span) if pieces else first


def allowed(predicate: str, other: Interval, width: int) -> Interval:
    """The numbers that stand in this relation to some number of `other`."""
    if predicate == "eq":
        return other
    if predicate == "ne":
        return (other[0] + 1, other[0] + (1 << width) - 1) if span(other) == 0 else full(width)
    view = signed if predicate[0] == "s" else unsigned
    least, most = view(full(width), width)
    low, high = view(other, width)
    strict = 1 if predicate[2] == "t" else 0
    result = (least, high - strict) if predicate[1] == "l" else (low + strict, most)
    return result if span(result) >= 0 else full(width)


def combined(opcode: str, left: Interval, right: Interval, width: int) -> Interval:
    """The results of a binary instruction, or of `umin` and its kin."""
    if opcode == "add":
        return wrapped((left[0] + right[0], left[1] + right[1]), width)
    if opcode == "sub":
        return wrapped((left[0] - right[1], left[1] - right[0]), width)
    is_signed = opcode in ("mul", "smin", "smax", "ashr", "sdiv", "srem")
    a, b = signed(left, width) if is_signed else unsigned(left, width)
    c, d = signed(right, width) if is_signed else unsigned(right, width)
    if opcode.endswith("min"):
        return min(a, c), min(b, d)
    if opcode.endswith("max"):
        return max(a, c), max(b, d)
    if opcode == "usub.sat":
        return max(a - d, 0), max(b - c, 0)
    if opcode == "mul":
        products = [a * c, a * d, b * c, b * d]
        return wrapped((min(products), max(products)), width)
    if opcode == "and":
        return _masked(a, b, d) if c == d else (0, min(b, d))
    if opcode == "or" or opcode == "xor":
        if a == b and c == d:
            return (a | c, a | c) if opcode == "or" else (a ^ c, a ^ c)
        high = min((1 << max(b, d).bit_length()) - 1, b + d)
        return max(a, c) if opcode == "or" else 0, high
    if opcode == "shl" and d < width:
        return wrapped((left[0] << c, left[1] << c) if c == d else (a << c, b << d), width)
    if opcode == "lshr":
        return a >> min(d, width), b >> min(c, width)
    if opcode == "ashr" and c == d and 0 <= c < width:
        return a >> c, b >> c
    if opcode == "udiv" and c > 0:
        return a // d, b // c
    if opcode == "sdiv" and c > 0:
        return min(a // c, a // d), max(-(-b // c), -(-b // d))
    if opcode == "urem":
        return 0, min(b, d - 1) if c > 0 else b  # BPF leaves a number as it is for a divisor of 0
    if opcode == "srem" and c > 0:
        return max(min(a, 0), 1 - d), min(max(b, 0), d - 1)
    return full(width)


def _masked(low: int, high: int, mask: int) -> Interval:
    if mask & (mask + 1) == 0:
        return unsigned((low, high), mask.bit_length())
    if high - low < 16:
        results = [each & mask for each in range(low, high + 1)]
        return min(results), max(results)
    return 0, min(high, mask & ((1 << high.bit_length()) - 1))


def changed(opcode: str, operand: Interval, old: int, width: int) -> Interval:
    """The results of a cast from `old` bits, of `abs`, or of a count of bits."""
    if opcode == "trunc" or not old:
        return wrapped(operand, width) if old else full(width)
    if opcode == "sext" or opcode == "abs":
        low, high = signed(operand, old)
        return (low, high) if opcode == "sext" else (0, max(-low, high))
    low, high = unsigned(operand, old)
    if opcode == "ctlz":
        return width - high.bit_length(), width - low.bit_length()
    if opcode == "cttz":
        return 0, high.bit_length() - 1 if low else width
    return (min(low, 1), high.bit_length()) if opcode == "ctpop" else (low, high)


def narrowed(result: Interval, sets: list[Interval], width: int) -> Interval:
    """The narrowest set goes first and each is tried twice, since an interval cannot have a gap."""
    for interval in sorted(sets, key=span) * 2:
        result = common(result, interval, width)
    return result


def hull(ways: list[Interval], width: int) -> Interval:
    result = ways[0] if ways else full(width)
    for way in ways[1:]:
        result = union(result, way, width)
    return result


def holds(outer: Interval, inner: Interval) -> bool:
    """As plain numbers."""
    return outer[0] <= inner[0] and inner[1] <= outer[1]
