"""The shapes of code that a program is made of. Each adds itself to the Program `it`."""

import re

from support.contract.preludes import OFFSETS
from support.contract.records import RUN

GUARDS = (
    "EXISTS({use})",
    "has_optional",
    "EXISTS(p->g)",
    "EXISTS(p->in.c)",
    "{is_new}()",
    "has_optional && h != 1",
)
LARGEST_INNER = 40  # bytes, in any layout


# Members


def read(it):
    record = it.record()
    it.read(record, it.place(record))


def write(it):
    record = it.record()
    leaf, operator = it.leaf(record), it.choose("=", "=", "^=", "|=")
    value = it.number(leaf.member) if operator == "=" else it.rng.randint(1, 7)
    it.lines.append(f"{_perhaps(it)}{it.place(record)}.{leaf.path} {operator} {value};")


def member_address(it):
    record, name = it.record(), it.fresh("q")
    leaf = it.leaf(record, ["plain"])
    pointer = f"{leaf.member.type} *{name} = &{it.place(record)}.{leaf.path};"
    use = it.choose(f"*{name} ^= 1;", f"{it.copy_bytes(name, f'sizeof *{name}', '&(long){3}')}")
    it.lines.append(f"{pointer} {use} SEE(*{name});")


def run_of_members(it):
    """Two neighbours are reached through the address of the first."""
    if not it.records.find("outer", RUN[0]):
        return local(it)
    if it.rng.random() < 0.6:
        _local(it, "outer")
    place = it.place("outer")
    first, other = f"&{place}.{RUN[0]}", f"&{it.place('outer')}.{RUN[0]}"
    form = it.choose(
        f"{{ unsigned *words = {first}; SEE(words[0] + 2 * words[1]); }}",
        f"{{ unsigned *words = {first}; words[{it.one}] = 6; }}",
        f"{{ unsigned words[2]; {it.copy_bytes('words', 8, first)} SEE(words[1]); }}",
        f"__builtin_memset({first}, 0, 8);",
        it.copy_bytes(first, 8, other) if first != other else "",
    )
    it.lines += [form, it.choose("", f"SEE({place}.{RUN[1]});")]
    it.out_of_sight.update(["copy", "initializer"])


def array_member(it):
    if not it.records.find("outer", "name"):
        return write(it)
    array = f"{it.place('outer')}.name"
    form = it.choose(
        f"for (int n = 0; n < 3; n++) {array}[n] = n + 1;",
        f"for (int n = 0; n < 3; n++) SEE({array}[n]);",
        f"{{ char text[3]; {it.copy_bytes('text', 3, array)} SEE(text[2]); }}",
        f'__builtin_memcpy({array}, "ab", 3);',
    )
    it.lines += [form, f"SEE({array}[{it.one}]);"]


def guarded(it):
    record, is_new = it.record(), it.fresh("test")
    use = f"{it.place(record)}.{it.leaf(record, ['optional']).path}"
    guard = it.choose(*GUARDS).format(use=use.replace("one", "1"), is_new=is_new)
    # The others would ask the kernel about an array or a record of the program's own.
    if re.match(r"EXISTS\((?!\(\*p\)|p\b|v_\d+\.(?!in\.|copy\.))", guard):
        guard = "has_optional"
    if is_new in guard:
        it.text += f"INLINE int {is_new}(void) {{ return EXISTS(((struct outer *)0)->g); }}\n"
    form = it.choose(
        f"if ({guard}) {{ IF_PRESENT(SEE({use});) }} else SEE(3);",
        f"if ({guard}) {{ IF_PRESENT({use} = 6; SEE({use});) }}",
        f"do {{ if (!({guard})) break; IF_PRESENT(SEE({use});) }} while (0);",
        f"SEE({guard} ? 2 IF_PRESENT(+ {use}) : 1);",
    )
    it.lines.append(form)


# Copies and initialisers


def local(it):
    _local(it, it.record())


def assign(it):
    record = it.record()
    value, name = it.value(record), it.fresh("to")
    place = it.place(record, unlike=value)
    if "h++" in value or it.rng.random() < 0.8:
        it.lines.append(f"{_perhaps(it)}{place} = {value};")
    else:
        it.lines.append(f"struct {record} *{name} = &{place}; *{name} = {value};")
    it.read(record, place)


def swap(it):
    record = it.record()
    left = it.place(record)
    right = it.place(record, unlike=left)
    it.lines.append(f"{{ struct {record} old = {left}; {left} = {right}; {right} = old; }}")
    it.read(record, right)


def holder(it):
    """A relocatable record inside an own record, an array or a union."""
    name, value = it.fresh("v"), it.value("inner", 2)
    kind = it.choose("own", "copied", "array", "union")
    if kind == "array":
        text = f"struct inner {name}[2] = {{{it.braces('inner')}, {value}}};"
        it.declare("inner", f"{name}[0]", text)
        it.declare("inner", it.element(name))
    elif kind == "union":
        # First, while memory has a known value in each byte.
        it.lines.insert(0, f"union view {name} = {{.in = p[2].in}}; SEE({name}.word);")
        it.declare("inner", f"{name}.in")
    else:
        it.lines.append(f"struct own {name} = {{3, {value}, 4}};")
        if kind == "copied":
            original, name = name, it.storage("struct own")
            it.lines.append(f"{name} = {original};")
        it.declare("inner", f"{name}.in")
        it.checks.append(f"SEE({name}.before); SEE({name}.after);")


def global_variable(it):
    record, name = it.record(), it.fresh("g")
    storage, value = it.choose("static ", ""), it.choose("", f" = {it.braces(record, True)}")
    it.text += f"{storage}struct {record} {name}{value};\n"
    it.add_neighbour()
    it.declare(record, name)
    if value:
        it.out_of_sight.add("initializer")
    if it.is_linked and not storage:
        get, put = it.fresh("get"), it.fresh("put")
        it.linked += f"extern struct {record} {name};\n"
        it.link(f"int {get}(void)", f"return {name}.{it.leaf(record).path};")
        it.checks.append(f"SEE({get}());")
        if it.rng.random() < 0.5:
            path = it.leaf(record).path
            it.link(f"int {put}(void)", f"return {name}.{path} = 3;")
            it.lines.append(f"{put}(); SEE({name}.{path});")


def constant_table(it):
    record, name = it.record(), it.fresh("g")
    rows = f"{it.braces(record, True)}, {it.braces(record, True)}"
    it.text += f"{it.choose('static ', '')}const struct {record} {name}[] = {{{rows}}};\n"
    if it.rng.random() < 0.5:
        it.read(record, it.element(name))
    else:
        place = it.place(record)
        it.lines.append(f"{place} = {it.element(name)};")
        it.read(record, place)


def cleared(it):
    record = it.record()
    place, leaf = it.storage(f"struct {record}"), it.leaf(record)
    clear = f"__builtin_memset(&{place}, 0, sizeof {place});"
    it.declare(record, place, clear, f"{place}.{leaf.path} = {it.number(leaf.member)};")


def flexible_array(it):
    name, copy = it.fresh("l"), it.fresh("v")
    it.lines.append(f"struct list *{name} = (void *)(base + {OFFSETS['list']});")
    kind, place = it.choose("memory", "header", "copy", "bytes"), f"(*{name})"
    if kind == "header":
        path = it.choose("count", "kind")
        return it.lines.append(f"struct list {copy} = *{name}; SEE({copy}.{path});")
    if kind != "memory":
        it.text += f"struct {copy} {{ struct list list; long room[{LARGEST_INNER // 2}]; }};\n"
        if kind == "copy":
            it.lines.append(f"struct {copy} {copy} = *(struct {copy} *){name};")
        else:
            it.lines.append(
                f"struct {copy} {copy}; FILL(&{copy}, sizeof {copy}, {OFFSETS['list']});"
            )
        place = f"{copy}.list"
    item = it.choose(f"{place}.items[2]", it.element(f"{place}.items"))
    it.read("list", place)
    if it.records.find("list", "items").is_record:
        it.declare("inner", item)
    else:
        it.lines.append(f"{item} ^= 1; SEE({item});")


# Bytes from the kernel


def filled(it):
    record = it.record()
    place = it.storage(f"struct {record}")
    address = it.choose(f"&{place}", f"({{ void *to = &{place}; to; }})")
    fill = f"FILL({address}, sizeof {place}, {OFFSETS[record]});"
    copy = it.copy_bytes(address, f"sizeof {place}", f"&{it.place(record)}")
    it.declare(record, place, it.choose(fill, copy))


def filled_array(it):
    """The program's own array is filled from the kernel's, by the element or at once."""
    array, name, offset = it.storage("struct inner", "[2]"), it.fresh("r"), OFFSETS["inner"]
    source = f"((struct inner *)(base + {offset}))"
    each = it.choose(
        f"{array}[n] = {source}[n];",
        it.copy_bytes(f"&{array}[n]", "sizeof(struct inner)", f"&{source}[n]"),
        f"FILL(&{array}[n], sizeof(struct inner), {offset} + n * KERNEL_SIZE(struct inner));",
    )
    clear = it.choose("", f" __builtin_memset({array}, 0, sizeof {array});")
    it.lines.append(f"struct inner *{name} = {array};{clear}")
    if it.rng.random() < 0.5:
        it.lines.append(f"for (int n = 0; n < 2; n++) {each}")
    else:
        it.lines.append(f"FILL({array}, sizeof {array}, {offset});")
        it.out_of_sight.add("stride")
    it.declare("inner", it.element(it.choose(array, name)))


def byte_buffer(it):
    """Bytes are cast to records: with room for any layout, or for one record of the local size."""
    is_roomy, name = it.rng.random() < 0.7, it.fresh("r")
    size = 2 * LARGEST_INNER if is_roomy else "sizeof(struct inner)"
    buffer = it.storage(it.choose("char", "unsigned char"), f"[{size}]")
    fill = f"FILL({buffer}, sizeof {buffer}, {OFFSETS['inner']});"
    it.declare("inner", f"(*{name})", fill, f"struct inner *{name} = (void *){buffer};")
    it.out_of_sight.add("stride" if is_roomy else "room")
    if is_roomy:
        it.declare("inner", it.element(name))


# Maps


def map_value(it):
    record, name = it.record(), it.fresh("m")
    type = f"struct {record}"
    map, kind = it.array_map(type), it.choose("zero", "update", "literal", "store")
    if kind == "update":
        it.lines.append(f"UPDATE({map}, 0, &{it.place(record)});")
    elif kind == "literal":
        it.lines.append(f"UPDATE({map}, 0, (&({type}){it.braces(record)}));")
    elif kind == "store":
        first = it.fresh("m")
        it.lookup(first, map, type)
        it.lines.append(f"*{first} = {it.value(record)};")
    it.lookup(name, map, type)
    it.declare(record, f"(*{name})")


def map_key(it):
    map, path = it.fresh("map"), it.leaf("inner").path
    it.text += f"SET({map}, struct inner);\n"
    for use, value in (f"ADD({map}, &key)", 5), (f"SEE(HAS({map}, &key))", it.choose(5, 6)):
        clear = "struct inner key; __builtin_memset(&key, 0, sizeof key);"
        it.lines.append(f"{{ {clear} key.{path} = {value}; {use}; }}")


def event(it):
    ring = it.fresh("ring")
    it.text += f"RING({ring});\n"
    it.lines += [
        f"{{ struct own *e = RESERVE({ring}, sizeof *e); if (!e) return -3;",
        f"e->after = 4; e->in = {it.value('inner')}; FENCE;",
        f"SEE(e->in.{it.leaf('inner').path}); SEE(e->after); SUBMIT(e); }}",
    ]


# Functions


def by_address(it):
    record = it.record()
    store = it.choose("", f"r->{it.leaf(record).path} = 5; ")
    name = it.function(record, ["r"], f"{store}return r->{it.leaf(record).path};")
    for _ in range(it.choose(1, 1, 2)):
        it.lines.append(f"SEE({name}(&{it.place(record)}));")


def by_value(it):
    record, name = it.record(), it.fresh("f")
    kind = it.choose("APART", "INLINE") if record == "inner" else "INLINE"
    it.text += f"{kind} int {name}(struct {record} r) {{ return r.{it.leaf(record).path}; }}\n"
    it.lines.append(f"{{ int got = {name}({it.value(record)}); SEE(got); }}")


def out_parameter(it):
    record = it.record()
    type, path = f"struct {record}", it.leaf(record).path
    body = it.choose(
        "*out = *from;",
        f"{type} own = *from; own.{path} ^= 1; *out = own;",
        f"{type} own = {it.braces(record, True)}; own.{path} = 1; *out = own;",
        f"*out = ({type}){it.braces(record, True)}; out->{path} = from->{path};",
        it.copy_bytes("out", "sizeof *out", "from"),
    )
    name = it.function(record, ["out", "from"], f"{body} return 0;")
    if it.rng.random() < 0.3:
        name = it.function(record, ["out", "from"], f"return {name}(out, from);", False)
    source, place = it.place(record), it.storage(type)
    # Without CAP_PERFMON, a global function takes no stack that is yet to be written.
    clear = "" if it.has_perfmon else f"__builtin_memset(&{place}, 0, sizeof {place}); "
    it.declare(record, place, f"{clear}SEE({name}(&{place}, &{source}));")


def callback(it):
    record, name, state = it.record(), it.fresh("f"), it.fresh("v")
    type, path = f"struct {record}", it.leaf(record).path
    kind = it.choose("record", "pointer", "copy", "elements", "map")
    if kind == "record":
        state = _local(it, record)
        parameter = it.choose(f"{type} *r) {{", f"void *given) {{ {type} *r = given;")
        it.text += f"static long {name}(long n, {parameter} r->{path} |= 2; return 0; }}\n"
        return it.lines.append(f"LOOP(2, {name}, &{state});")
    it.text += (
        f"struct {state} {{ {type} *r; {f'{type} copy; ' * (kind == 'copy')}unsigned h; }};\n"
    )
    pointer = f"&{it.place(record)}"
    parameters, call = "unsigned long n", f"LOOP(2, {name}, &{state});"
    body = f"c->h ^= c->r->{path}; c->r->{path} |= 4;"
    if kind == "copy":
        body = "c->copy = *c->r;"
    elif kind == "elements":
        pointer = f"(void *)(base + {OFFSETS[record]})"
        body = f"if (n > 1) return 1; c->h ^= c->r[n].{path};"
    elif kind == "map":
        map, value = it.array_map(type), it.fresh("m")
        it.lookup(value, map, type)
        parameters, body = f"void *map, int *key, {type} *value", "*value = *c->r;"
        call = f"FOR_EACH({map}, {name}, &{state});"
        it.declare(record, f"(*{value})")
    it.text += f"static long {name}({parameters}, struct {state} *c) {{ {body} return 0; }}\n"
    it.lines += [f"struct {state} {state} = {{{pointer}}};", call, f"SEE({state}.h);"]
    if kind == "copy":
        it.declare(record, f"{state}.copy")


def bystander(it):
    """Another program, which is not loaded, uses members that this one may not."""
    uses = [it.leaf("outer", [role]).path for role in ("plain", "resizable", "optional")]
    body = f"struct outer *p = (void *)base; return p->{uses[0]} + p->{uses[1]}"
    it.text += f"PROGRAM({it.fresh('other')}) {{\n  char *base = {it.memory()};\n"
    it.text += f"  {body} IF_PRESENT(+ p->{uses[2]});\n}}\n"


# Pointers


def loop(it):
    path = it.leaf("outer").path
    form = it.choose(
        f"for (int n = 0; n < 3; n++) SEE(p[n].{path});",
        f"{{ struct outer *r = p; r++; SEE(r->{path}); r += 1; SEE(r->{path}); SEE(r - p); }}",
        f"for (int n = 0; n < 2; n++) {{ struct outer r = p[n]; SEE(r.{path}); }}",
    )
    it.lines.append(form)


def pointer(it):
    record, name = it.record(), it.fresh("r")
    first, second = f"&{it.place(record)}", f"&{it.place(record)}"
    form = it.choose(
        f"{first};",
        f"h & 2 ? {first} : {second};",
        f"{first}; SEE({name}->{it.leaf(record).path}); {name} = {second};",
        f"({{ struct {record} *table[] = {{{first}, {second}}}; FENCE; table[1]; }});",
    )
    it.declare(record, f"(*{name})", f"struct {record} *{name} = {form}")
    it.out_of_sight.update([] if form == f"{first};" else ["room"])


def read_by_offset(it):
    """A reader that the compiler cannot connect with the member, as user space would be."""
    record = it.record()
    leaf, place = it.leaf(record, ["plain"]), it.place(record)
    address = f"(char *)&{place} + OFFSET(struct {record}, {leaf.path})"
    it.lines.append(f"FENCE; SEE(*({leaf.member.type} *)({address}));")
    it.out_of_sight.update(["initializer", "copy", "stride"])


def container(it):
    name, member = it.fresh("r"), f"(char *)&{it.place('outer')}.in"
    line = f"struct outer *{name} = (void *)({member} - OFFSET(struct outer, in));"
    it.declare("outer", f"(*{name})", line)


def fence(it):
    it.lines.append("FENCE;")


def _local(it, record):
    name = it.fresh("v")
    value = it.braces(record) if it.rng.random() < 0.4 else it.value(record)
    it.declare(record, name, f"struct {record} {name} = {value};")
    if it.rng.random() < 0.3:
        leaf = it.leaf(record)
        it.lines.append(f"{name}.{leaf.path} = {it.number(leaf.member)};")
    return name


def _perhaps(it):
    return it.choose("", "", "", "if (h & 2) ", "if (one) ")


STEPS = (
    *(
        read,
        write,
        write,
        member_address,
        array_member,
        run_of_members,
        run_of_members,
        guarded,
        guarded,
    ),
    *(local, local, local, assign, assign, swap, holder, holder, global_variable, global_variable),
    *(constant_table, cleared, flexible_array, filled, filled, filled_array, byte_buffer),
    *(map_value, map_key, event, by_address, by_address, by_value, out_parameter, out_parameter),
    *(callback, bystander, loop, pointer, read_by_offset, container, fence),
)
