"""Writes programs in which every index, size and pointer is tested before it is used."""

import random
from pathlib import Path

PRELUDE = Path(__file__).with_name("prelude.h").read_text()
UNSIGNED = ["u8", "u16", "u32", "u32", "u64", "u64"]
SIGNED = ["signed char", "short", "int", "int", "long"]
TABLES = {"bytes": 100, "words": 10, "longs": 16, "shorts": 5}
WRITABLE = ["mark", "priority", "cb[0]", "cb[1]", "cb[2]", "cb[3]", "cb[4]"]
READABLE = [*WRITABLE, "len", "pkt_type", "queue_mapping", "protocol", "ifindex"]
PACKET = "u8 *data = (u8 *)(long)skb->data, *end = (u8 *)(long)skb->data_end;"


class Program:
    """A `tc` program that mixes what a few fragments have read into its result."""

    def __init__(self, seed: int) -> None:
        self.name = f"p{seed}"
        self._rng = random.Random(seed)
        self._outside: list[str] = []
        self._names = 0
        kinds = [self._bounded] * 3 + [self._context, self._pointers]
        fragments = [self._pick(*kinds)() for _ in range(self._rng.randint(1, 3))]
        body = "".join(f"\t{{ {fragment} }}\n" for fragment in fragments)
        self.text = (
            "".join(f"{line}\n" for line in self._outside)
            + f'SEC("tc") int {self.name}(struct __sk_buff *skb)\n{{\n\tu64 sum = 1;\n{body}'
            + "\treturn sum ^ sum >> 32;\n}\n"
        )

    def _pick(self, *choices):
        return self._rng.choice(choices)

    def _new_name(self) -> str:
        self._names += 1
        return f"{self.name}_{self._names}"

    def _function(self, head: str, body: str) -> str:
        """Defines a function, whose name stands for the `@` of its head."""
        name = self._new_name()
        self._outside.append(f"{head.replace('@', name)} {{ {body} }}")
        return name

    def _input(self) -> str:
        return self._pick(*[f"in[{n}]" for n in range(8)], "skb->mark", "skb->priority")

    def _condition(self) -> str:
        test = self._pick("& 1", "& 4", "> 6", "== 3", "% 3")
        return self._pick(f"({self._input()} {test})", f"({self._input()} {test})", "flags[0]")

    def _filler(self) -> str:
        return self._pick("", "", "", "now();", f"sum += same({self._input()});")

    def _number(self, high: int) -> str:
        """An expression about which LLVM often knows more than the verifier."""
        a, b = self._input(), self._input()
        kind = self._rng.randrange(16)
        if kind == 0:
            name = self._new_name()
            self._outside.append(f"static {self._pick('u8', 'u32', 'u64')} {name};")
            return f"({name} = {self._condition()} ? {a} & 3 : 1, now(), {name})"
        if kind == 1:
            return f"({{ u64 a = {a}, b = {b}; a > b || b > {high} ? 0 : b - a; }})"
        if kind == 2:
            cases = "".join(
                f"case {n}: v = {self._rng.randint(0, high)}; break; " for n in range(5)
            )
            return f"({{ int v = 1; switch ({a}) {{ {cases}}} v; }})"
        return self._pick(
            *[a] * 5,
            f"{a} % {self._rng.randint(2, high + 3)}",
            f"(u32){a} % {high + 1}",
            f"(u8){a} / {self._pick(3, 30, 60)}",
            f"{a} - {self._pick(b, 1, 3)}",
            f"{a} + {self._pick(b, 1, 2)}",
            f"(u64){a} >> {self._pick(1, 4, 29, 61)}",
            f"({self._pick(*UNSIGNED, *SIGNED)}){a}",
            f"three_bits({a}, 1)",
            f"remainder_of({a})",
            f"same({a})",
            f"flags[1] ? {self._pick(1, 2)} : 0",
            f"__builtin_popcount({a} & 15)",
            f"{self._condition()} ? {a} : {b}",
        )

    def _bounded(self) -> str:
        setup, most, least, use = self._use()
        high = self._pick(most, most, self._rng.randint(least + 1, most))
        low = self._pick(least, least, self._rng.randint(least, high - 1))
        type = self._pick(*UNSIGNED, *SIGNED)
        use = self._filler() + use.replace("LOW", str(low)).replace("HIGH", str(high))
        guarded = self._guarded(type, low, high, use)
        if self._rng.random() < 0.15:
            guarded = f"for (COUNTER(int) n = 0; n < {self._pick(2, 3)}; n++, x++) {{ {guarded} }}"
        after = self._pick("", "", "sum += x;")
        return f"{type} x = {self._number(high)}; {self._filler()} {setup} {{ {guarded} }} {after}"

    def _use(self) -> tuple[str, int, int, str]:
        """Code that comes first, the highest and lowest `x` that are safe, and a use of `x`."""
        table, count = self._pick(*TABLES.items())
        x = "IN(x, LOW, HIGH)"
        kind = self._rng.randrange(13)
        if kind == 0:
            return "", count - 1, 0, f"sum = sum * 3 + {table}[{x} - LOW];"
        if kind == 1:
            first = f"struct row *row = row_at({self._input()} & 3); if (row)"
            return first, 23, 0, f"sum = sum * 3 + row->cells[{x}];"
        if kind == 2:
            first = "u8 local[12] = {}; load_bytes(skb, 20, local, 12);"
            return first, 11, 0, f"sum = sum * 3 + local[{x}];"
        if kind == 3:
            call = self._pick(f"load_bytes(skb, 9, scratch, {x})", f"read_kernel(scratch, {x}, in)")
            clear = "__builtin_memset(scratch, 0, 40);"
            return "", 40, 1, f"{clear} {call}; sum += scratch[0] + scratch[3] + scratch[HIGH - 1];"
        if kind == 4:
            return "", 9, 0, f"sum = sum * 3 + read_word(&words[{x}]);"
        if kind == 5:
            head = f"static NOINLINE u64 @({self._pick('u32', 'u64', 'int')} at)"
            function = self._function(head, f"return {table}[IN(at, 0, {count - 1})];")
            return "", count - 1, 0, f"sum = sum * 3 + {function}(x);"
        if kind == 6:
            read = f"u8 *at = data + {x}; if (at + 2 <= end) sum = sum * 3 + at[1];"
            return "", 100, 0, f"{{ {PACKET} {read} }}"
        if kind == 7:
            counter = self._pick("int", "u32", "u64")
            step = f"sum = sum * 3 + {table}[IN(i, 0, {count - 1})];"
            return "", min(count, 16), 0, f"for (COUNTER({counter}) i = 0; i < {x}; i++) {step}"
        if kind == 8:
            step = f"sum = sum * 3 + {table}[IN(i, 0, {count - 1})];"
            stop = min(count, 16)
            return "", stop - 1, 0, f"for (u64 i = {x}; i < {stop}; i++) {step}"
        if kind == 10:
            step = f"sum = sum * 3 + {table}[IN(i - 1, 0, {count - 1})];"
            counter = self._pick("int", "u32", "u64")
            return "", min(count, 16), 0, f"for (COUNTER({counter}) i = {x}; i > 0; i--) {step}"
        if kind == 9:
            return "", 39, 0, f"scratch[HIGH] = 0; scratch[{x}] = 7; sum += scratch[HIGH];"
        return "", count - 1, 0, f"sum = sum * 3 + {table}[{x}];"

    def _guarded(self, type: str, low: int, high: int, use: str) -> str:
        above = self._pick(f"x <= {high}", f"x < {high + 1}", f"!(x > {high})")
        below = self._pick(f"x >= {low}", f"x > {low - 1}" if low else f"!(x < {low})")
        tests = [above] if low == 0 and type in UNSIGNED else self._rng.sample([above, below], 2)
        both = " && ".join(tests)
        label = self._new_name()
        forms = [
            f"if ({both}) {{ {use} }}",
            f"if ({both} && {self._condition()}) {{ {use} }} else sum += 5;",
            "".join(f"if (!({t})) goto {label}; {self._filler()} " for t in tests)
            + f"{use} {label}:;",
            f"if (within(x, {low}, {high})) {{ {use} }}",
            f"if (x > {high}) x = {high}; if (x < {low}) x = {low}; {use}",
            f"x = {both} ? x : {low}; {use}",
            f"_Bool fits = {both}; {self._filler()} if (fits) {{ {use} }}",
            f"switch (x) {{ case {low} ... {min(high, low + 6)}: {use} }}",
            f"if (x == {low} || x == {high} || x == {low + 1}) {{ {use} }}",
        ]
        if type not in ("u64", "long"):
            forms.append(f"if (!outside(x, {low}, {high})) {{ {use} }}")
        if low == 0:
            forms.append(f"x &= {(1 << (high + 1).bit_length() - 1) - 1}; {use}")
        return self._pick(*forms)

    def _context(self) -> str:
        code = self._context_code()
        if self._rng.random() < 0.25:
            head = self._pick("static NOINLINE u64", "NOINLINE u64", "INLINE u64")
            function = self._function(
                f"{head} @(u64 sum, struct __sk_buff *skb)", f"{{ {code} }} return sum;"
            )
            return f"sum = {function}(sum, skb);"
        return code

    def _context_code(self) -> str:
        a, b, c, d = (f"skb->{name}" for name in self._rng.sample(READABLE, 4))
        e, f = (f"skb->{name}" for name in self._rng.sample(WRITABLE, 2))
        test, other = self._condition(), self._condition()
        members = self._pick([a, b, c, d], [f"skb->cb[{n}]" for n in range(4)])
        cases = "".join(f"case {n}: v = {member}; break; " for n, member in enumerate(members))
        mask = self._pick(0xFFFF0000, 0xFFFFFF00, 0x00FFFFFF, 0xFFFF00FF)
        check = f"{self._pick('', 'now();')} sum = sum * 3 + {e} + 2 * {f};"
        return self._pick(
            f"sum += {test} ? {a} : {b};",
            f"sum += {test} ? {a} : {other} ? {b} : {c};",
            f"u32 v; if ({test}) {{ now(); v = {a}; }} else v = {b}; sum += v;",
            f"u32 v = 0; switch ({self._input()}) {{ {cases}}} sum += v;",
            f"struct row *row = row_at({self._input()}); sum += row ? row->first : {a};",
            f"u32 v = in[3]; load_bytes(skb, 2, &v, 2); sum += {test} ? v : {a};",
            f"sum += {test} ? words[3] : {a};",
            f"if ({test}) {e} = sum; else {f} = sum; {check}",
            f"if ({test}) {e} = 4; else *(u32 *)scratch = 4; {check}",
            f"{e} = ({e} & {mask:#x}) | {0x17171717 & ~mask:#x}; {check}",
            f"{e} {self._pick('|= 0x100', '&= ~0x20000', '^= 0x10')}; {check}",
            f"sum += (u64)skb->queue_mapping << 32 | skb->mark; sum += {a} >> 16 & 255;",
            "sum += (u64)skb->pkt_type << 32 | skb->len;",
            f"skb->mark = {self._pick(0, 7)}; skb->queue_mapping = 0; {check}",
            "skb->tc_index = 0; skb->cb[0] = 0; skb->cb[1] = 0; skb->cb[2] = 0; " + check,
            "u32 copy[5]; COPY(copy, skb->cb); sum += read_word(copy + 3); "
            f"if ({test}) {{ COPY(copy, skb->cb); sum += read_word(copy); }}",
            f"if ({test}) now(); else sum += skb->cb[0]; CLEAR(skb->cb); {check}",
            "struct { u64 wide; u32 len, type; } k = { 1, skb->len, skb->pkt_type }; "
            "sum += read_word(&k.len);",
        )

    def _pointers(self) -> str:
        test = self._condition()
        rows = f"struct row *p = row_at({self._input()}), *q = row_at({self._input()});"
        strings = [f'"{letter}{letter}x"' for letter in "abcde"]
        table = self._pick("static const char *const", "static const char *", "const char *")
        cases = "".join(f"case {n}: s = {text}; break; " for n, text in enumerate(strings))
        small = self._rng.randint(1, 7)
        return self._pick(
            f"{rows} if (!p && !q) sum += 9;",
            f"{rows} sum += p || q ? 3 : 4;",
            f"{rows} if (p && q) sum += p->first + q->second; else if (!p && !q) sum++;",
            f"{rows} u32 *at = p ? &p->second : 0; {self._filler()} if (at) sum += read_word(at);",
            f"{rows} sum += read_word(p ? &p->second : &words[2]);",
            f"{rows} sum += read_word(p && {test} ? &p->cells[3] : q ? &q->second : words);",
            f"{rows} for (COUNTER(int) i = 0; i < 40; i++) if (same(i) == 9 && p) "
            "sum += read_word(&p->second);",
            f"{rows} u64 x = in[1] & 7; for (COUNTER(int) i = 0; i < 40; i++) "
            "if (same(i) == 9 && p) sum += p->cells[IN(x, 0, 7)];",
            f"{PACKET} sum += end - data - {small};",
            f"{PACKET} long size = end - data; sum += size + {self._input()} - {small};",
            f"{PACKET} sum += (u32)LENGTH(data + {small}, end);",
            f"{PACKET} if ({test}) {{ now(); data = (u8 *)(long)skb->data; }} "
            f"if (data + {small} < end) sum += data[{small}];",
            f"{PACKET} u8 *at = data + ({test} ? 14 : 18); if (at + 4 <= end) sum += at[3];",
            f"{PACKET} for (COUNTER(int) i = 0; i < 20; i++) {{ if (data + i + 1 > end) break; "
            "sum = sum * 3 + data[i]; }",
            f"u8 text[16] = {{}}; load_bytes(skb, 14, text + IN({test} ? {small} : 0, 0, 7), 6); "
            "sum += text[1] + text[7];",
            f"STRINGS({table}, names) = {{ {', '.join(strings[:4])} }}; "
            f"sum += names[{self._input()} & 3][1];",
            f'const char *s = "none"; switch ({self._input()}) {{ {cases}}} sum += s[0];',
        )


def source(programs: list[Program], relocatable: bool) -> str:
    attribute = "__attribute__((preserve_access_index))" if relocatable else ""
    return f"#define RELOCATABLE {attribute}\n{PRELUDE}\n" + "\n".join(p.text for p in programs)
