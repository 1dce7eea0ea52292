"""Random programs that use relocatable records, as text that BPF and the host both compile.

The host compiles the text against the target's own definitions, which is what CO-RE promises to
mean. Every value is small, so that a member holds it at any of its sizes.
"""

import re

MEMORY_BYTES = 512
RECORDS_IN_MEMORY = 3

BPF_PRELUDE = """
#define SEC(name) __attribute__((section(name), used))
#define PROGRAM(name) SEC("tc") int name(unsigned *context)
#define PACKET(p) (void *)(long)context[19]; \\
  if ((char *)p + MEMORY_BYTES > (char *)(long)context[20]) return -1
#define FILL(to, size) ((long (*)(void *, int, void *, int))26)(context, 0, to, size)
#define EXISTS(member) __builtin_preserve_field_info(member, 2)
#define IF_PRESENT(...) __VA_ARGS__
#define NEXT(member, ...) __VA_ARGS__,
"""
HOST_PRELUDE = """
#define PROGRAM(name) int name(void *context, void *unchanged)
#define PACKET(p) context
#define FILL(to, size) __builtin_memcpy(to, unchanged, size)
#define EXISTS(member) has_optional
#define NEXT(member, ...) .member = __VA_ARGS__,
"""
SHARED = f"""
#define MEMORY_BYTES {MEMORY_BYTES}
#define APART static __attribute__((noinline, unused))
#define INLINE static inline __attribute__((always_inline, unused))
#define SEE(value) (h = h * 31 + (unsigned)(value))
#define FENCE asm volatile("" ::: "memory")
struct own {{ int before; struct inner in; int after; }};
union view {{ struct inner in; unsigned word; }};
"""
GUARDS = (
    "EXISTS({use})",
    "has_optional",
    "EXISTS(p->g)",
    "EXISTS(p->in.c)",
    "is_new()",
    "has_optional && h != 1",
)


class Program:
    """One program: `text` goes in the main file, and `linked` in the file that is linked to it."""

    def __init__(self, name, records, rng, is_linked):
        self.name = name
        self.text = self.linked = ""
        self.has_storage = False  # whether it declares an object that a record may outgrow
        self.is_out_of_sight = False  # whether the linked file reads a static initial value
        self._records, self._rng, self._is_linked = records, rng, is_linked
        self._count = 0
        self._lines, self._checks = [], []
        self._in_packet = rng.random() < 0.4
        self._places = {"outer": ["(*p)"], "inner": ["p->in"]}
        for _ in range(rng.randint(2, 6)):
            rng.choice(self._STEPS)(self)
        self._finish()

    def _finish(self):
        for record, places in self._places.items():
            for place in places:
                self._read(record, place)
        memory = "PACKET(p)" if self._in_packet else f"MEMORY({self.name})"
        body = [f"struct outer *p = {memory};", "unsigned h = 7;", *self._lines, *self._checks]
        lines = "".join(f"  {line}\n" for line in [*body, "return h & 0xffffff;"])
        self.text += f"PROGRAM({self.name}) {{\n{lines}}}\n"

    # Pieces

    def _fresh(self, stem):
        self._count += 1
        return f"{self.name}_{stem}{self._count}"

    def _record(self):
        return self._rng.choice(["inner", "inner", "outer"])

    def _place(self, record):
        rng = self._rng
        if rng.random() < 0.7:
            return rng.choice(self._places[record])
        if record == "outer":
            return rng.choice(["p[1]", "p[2]", "(*(p + 1))", "p[one]", "(*(p + one + 1))"])
        held = ["in"]
        if any(member.name == "pair" for member in self._records.members["outer"]):
            held += ["pair[0]", "pair[1]", "pair[one]"]
        return f"{self._place('outer')}.{rng.choice(held)}"

    def _leaf(self, record, roles=("plain", "resizable")):
        return self._rng.choice([f for f in self._records.leaves(record) if f.member.role in roles])

    def _number(self, member, is_constant=False):
        if not is_constant and self._rng.random() < 0.3:
            return "(h & 7)"
        low = -7 if member.type in ("int", "long", "short") else 1
        return str(self._rng.randint(low, 7 if member.bits else 100))

    def _braces(self, record, is_constant=False):
        """An initialiser, by position or by name."""
        rng, members = self._rng, self._records.members[record]
        by_position = rng.random() < 0.4
        count = rng.randint(0, len(members))
        parts = []
        for member in members[:count] if by_position else rng.sample(members, count):
            if member.role == "unused":
                if by_position:
                    break
                continue
            if not member.is_record:
                value = self._number(member, is_constant)
            elif is_constant or rng.random() < 0.5:
                value = self._braces("inner", is_constant)
            else:
                value = self._place("inner")
            value = f"{{{value}}}" if member.count else value
            part = f"NEXT({member.name}, {value})" if by_position else f".{member.name} = {value},"
            parts.append(f"IF_PRESENT({part})" if member.role == "optional" else part)
        return f"{{{' '.join(parts)}}}"

    def _value(self, record, depth=0):
        """An expression of the record's type."""
        kind = self._rng.choice(
            ["place"] * 4 + ["literal", "choice", "block", "result"][: 4 - depth]
        )
        if kind == "place":
            return self._place(record)
        self.has_storage = True
        if kind == "literal":
            return f"(struct {record}){self._braces(record)}"
        if kind == "choice":
            return f"(h & 4 ? {self._value(record, 3)} : {self._value(record, 3)})"
        if kind == "block":
            return f"({{ h++; {self._place(record)}; }})"
        name = self._fresh("fetch")
        self.text += f"INLINE struct {record} {name}(struct {record} *r) {{ return *r; }}\n"
        return f"{name}(&{self._place(record)})"

    def _read(self, record, place):
        self._lines.append(f"SEE({place}.{self._leaf(record).path});")

    def _declare(self, record, place, declaration):
        self.has_storage = True
        self._lines.append(declaration)
        self._places[record].append(place)

    # Steps

    def _step_read(self):
        record = self._record()
        self._read(record, self._place(record))

    def _step_write(self):
        record = self._record()
        leaf = self._leaf(record)
        operator = self._rng.choice(["=", "=", "^=", "|="])
        value = self._number(leaf.member) if operator == "=" else self._rng.randint(1, 7)
        self._lines.append(f"{self._place(record)}.{leaf.path} {operator} {value};")

    def _step_local(self):
        record, name = self._record(), self._fresh("v")
        value = self._braces(record) if self._rng.random() < 0.4 else self._value(record)
        self._declare(record, name, f"struct {record} {name} = {value};")

    def _step_assign(self):
        record = self._record()
        value, name = self._value(record), self._fresh("to")
        # The pointer is taken first, since C does not order the two sides.
        place = self._place(record)
        if "h++" in value or self._rng.random() < 0.8:
            self._lines.append(f"{place} = {value};")
        else:
            self._lines.append(f"struct {record} *{name} = &{place}; *{name} = {value};")
        self._read(record, place)

    def _step_holder(self):
        """A relocatable record inside an own record, an array or a union."""
        name, value = self._fresh("v"), self._value("inner", 2)
        kind = self._rng.choice(["own", "array", "union"])
        if kind == "own":
            self._declare("inner", f"{name}.in", f"struct own {name} = {{3, {value}, 4}};")
            self._checks.append(f"SEE({name}.before); SEE({name}.after);")
        elif kind == "array":
            text = f"struct inner {name}[2] = {{{self._braces('inner')}, {value}}};"
            self._declare("inner", f"{name}[0]", text)
            self._places["inner"].append(f"{name}[{self._rng.choice(['1', 'one'])}]")
        else:
            # Only memory has a known value in each byte.
            text = f"union view {name} = {{.in = p[2].in}}; SEE({name}.word);"
            self._lines.insert(0, text)
            self._declare("inner", f"{name}.in", "")

    def _step_global(self):
        record, name = self._record(), self._fresh("g")
        storage = self._rng.choice(["static ", ""])
        value = self._rng.choice(["", f" = {self._braces(record, True)}"])
        self.text += f"{storage}struct {record} {name}{value};\nlong {name}_next = 9;\n"
        self._checks.append(f"FENCE; SEE({name}_next);")
        self._declare(record, name, "")
        if self._is_linked and not storage:
            leaf = self._leaf(record)
            self.is_out_of_sight |= bool(value)
            self.text += f"int {name}_get(void);\n"
            self.linked += f"extern struct {record} {name};\n"
            self.linked += f"int {name}_get(void) {{ return {name}.{leaf.path}; }}\n"
            self._checks.append(f"SEE({name}_get());")

    def _step_helper(self):
        name = self._fresh("v")
        address = self._rng.choice([f"&{name}", f"({{ void *to = &{name}; to; }})"])
        value = self._rng.choice(["", " = {}"])
        # First, while the packet is still as it came.
        self._lines.insert(0, f"struct outer {name}{value}; FILL({address}, sizeof {name});")
        self._declare("outer", name, "")

    def _step_by_address(self):
        record, name = self._record(), self._fresh("f")
        read, written = self._leaf(record), self._leaf(record)
        store = self._rng.choice(["", f"r->{written.path} = 5;"])
        kind = self._rng.choice(["APART", "INLINE"])
        self.text += f"{kind} int {name}(struct {record} *r) {{ {store} return r->{read.path}; }}\n"
        self._lines.append(f"SEE({name}(&{self._place(record)}));")

    def _step_by_value(self):
        record, name = self._record(), self._fresh("f")
        kind = self._rng.choice(["APART", "INLINE"]) if record == "inner" else "INLINE"
        self.text += (
            f"{kind} int {name}(struct {record} r) {{ return r.{self._leaf(record).path}; }}\n"
        )
        self.has_storage = True
        self._lines.append(f"{{ int got = {name}({self._value(record)}); SEE(got); }}")

    def _step_member_address(self):
        record, name = self._record(), self._fresh("q")
        leaf = self._leaf(record, ["plain"])
        pointer = f"{leaf.member.type} *{name} = &{self._place(record)}.{leaf.path};"
        self._lines.append(f"{pointer} *{name} ^= 1; SEE(*{name});")

    def _step_guarded(self):
        record = self._record()
        use = f"{self._place(record)}.{self._leaf(record, ['optional']).path}"
        guard = self._rng.choice(GUARDS).format(use=use.replace("one", "1"))
        # The second would ask the kernel about a record of the program's own.
        if guard.startswith("EXISTS((*(p +") or re.match(r"EXISTS\(p\d+_v\d+\.in\.", guard):
            guard = "has_optional"
        forms = (
            f"if ({guard}) {{ IF_PRESENT(SEE({use});) }} else SEE(3);",
            f"if ({guard}) {{ IF_PRESENT({use} = 6; SEE({use});) }}",
            f"do {{ if (!({guard})) break; IF_PRESENT(SEE({use});) }} while (0);",
            f"SEE({guard} ? 2 IF_PRESENT(+ {use}) : 1);",
        )
        self._lines.append(self._rng.choice(forms))

    def _step_loop(self):
        leaf = self._leaf("outer").path
        forms = (
            f"for (int n = 0; n < {RECORDS_IN_MEMORY}; n++) SEE(p[n].{leaf});",
            f"{{ struct outer *r = p; r++; SEE(r->{leaf}); r += 1; SEE(r->{leaf}); }}",
            f"for (int n = 0; n < 2; n++) {{ struct outer r = p[n]; SEE(r.{leaf}); }}",
        )
        self._lines.append(self._rng.choice(forms))

    def _step_fence(self):
        self._lines.append("FENCE;")

    _STEPS = (
        *(_step_read, _step_write, _step_write, _step_local, _step_local, _step_local),
        *(_step_assign, _step_assign, _step_holder, _step_global, _step_helper),
        *(_step_by_address, _step_by_address, _step_by_value, _step_member_address),
        *(_step_guarded, _step_guarded, _step_loop, _step_fence),
    )
