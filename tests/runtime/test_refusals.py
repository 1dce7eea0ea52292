"""A refusal reads like a compiler's error."""

import pickle
import re
from pathlib import Path

import pytest

import cfront
from cfront.runtime.refusals.explain import explain
from cfront.runtime.refusals.places import Place
from cfront.runtime.refusals.trace import complaints
from cfront.tools.check.report import Location
from cfront.tools.programs import build

INPUTS = Path(__file__).with_name("Inputs")
MARKS = [
    (*found.groups(), number)
    for number, line in enumerate((INPUTS / "refused.c").read_text().splitlines(), 1)
    if (found := re.search(r" // ([a-z_]+) (error|note): (.*)", line))
]


@pytest.fixture(scope="module")
def refused():
    return cfront.compile(INPUTS / "refused.c", flags=["-w"])


def snippet(text):
    return cfront.compile(f'#include "bpf.h"\n{text}', include_paths=[INPUTS], flags=["-w"])


def refusal(guest, program, **options):
    with pytest.raises(cfront.LoadError) as caught:
        guest.load(program, **options)
    return caught.value


@pytest.mark.parametrize("which", ["runner", "old_runner"])
@pytest.mark.parametrize("program", sorted({mark[0] for mark in MARKS}))
def test_cause_and_place(request, which, program, refused):
    error = refusal(request.getfixturevalue(which).guest, refused.object, programs=[program])
    (diagnostic,) = error.diagnostics
    assert error.program == program
    said = [each for each in (diagnostic, *diagnostic.notes) if each.location]
    for _, severity, text, line in (mark for mark in MARKS if mark[0] == program):
        assert any(
            (each.severity, each.location.line) == (severity, line)
            and each.message.startswith(text)
            for each in said
        ), f"{error}\n{error.log}"


def test_text_log_and_pickling(guest):
    error = refusal(
        guest,
        snippet("""MAP(table, HASH, 1, int *key, *value;);
SEC("tc") int read(void *context) {
  int key = 0, *value = bpf_map_lookup_elem(&table, &key);
  *value = 1;
  return 0;
}"""),
    )
    assert str(pickle.loads(pickle.dumps(error))).splitlines()[:3] == [
        "<string>:5:10: error: 'value' may be null here: test it first",
        "    5 |   *value = 1;",
        "      |          ^",
    ]
    assert "call bpf_map_lookup_elem#1" in error.log


def test_the_path_is_not_asked_for_if_that_might_outlast_the_guest(guest, monkeypatch):
    unit = snippet("""MAP(table, HASH, 1, int *key, *value;);
SEC("tc") int read(struct __sk_buff *skb) {
  int key = skb->mark;
  return *(int *)bpf_map_lookup_elem(&table, &key);
}""")
    monkeypatch.setattr("cfront.runtime.loaded._SLOWDOWN_BY_LOGGING", 1e12)
    error = refusal(guest, unit)
    assert "call bpf_map_lookup_elem" not in error.log
    assert error.diagnostics[0].message.startswith("this pointer may be null")
    assert "the program's first" in str(error)
    assert "raise that, or use KVM" in str(error)
    assert refusal(guest, unit, verbose=True).diagnostics[0].location.line == 5


def test_cfronts_own_stop_names_the_member(guest):
    unit = snippet("""struct quota { long soft, hard; } __attribute__((preserve_access_index));
SEC("kprobe") int read(void *context) {
  struct quota copy;
  bpf_get_current_comm(&copy, sizeof copy);
  return copy.hard;
}""")
    target = cfront.compile("struct quota { long soft, more[8], hard; } quota;").object
    guest.load(unit, btf=unit.object).close()
    expected = r"<string>:6:\d+: error: cfront stops the load, .* 'struct quota::hard'"
    assert re.match(expected, str(refusal(guest, unit, btf=target)))


def test_a_map_that_the_kernel_refuses_is_shown_at_its_declaration(guest):
    error = refusal(
        guest, snippet("MAP(ring, RINGBUF, 4096);\nMAP(odd, ARRAY, 1, char *key, *value;);")
    )
    assert re.match(r"<string>:3:\d+: error: .*map 'odd': failed to create", str(error))
    assert error.program == ""


def test_an_object_without_debug_information_has_the_kernels_words(guest):
    source = '__attribute__((section("tc"))) int wild(int **p) { return *(int *)8; }'
    error = refusal(guest, cfront.compile(source, flags=["-g0"]))
    assert re.match(r"error: <string>: in 'wild': .*invalid mem access 'scalar'", str(error))


def test_a_newer_kernels_report_and_statistics_are_not_its_words():
    log = (
        "0: (61) r0 = *(u32 *)(r1 +0)\nR1 invalid mem access 'scalar'\n\n"
        "Verification failed: Register Type Safety\n\nReason:\n  R1 is a number.\n"
    )
    statistics = "stack depth max 0\nsubprog 0 (f) main insns_self 1 insns_total 1 stack 0\n"
    assert complaints(log + statistics) == ["R1 invalid mem access 'scalar'"]
    assert complaints(statistics) == []


def test_what_is_no_object(guest):
    assert "<bytes>: libbpf cannot load this" in str(refusal(guest, b"junk"))


@pytest.mark.parametrize(
    ("count", "message", "lines"),
    [
        (0, "too many paths", [4]),
        (1, "gave up on this loop", [4]),
        (2, "too many paths", [4, 5]),
    ],
)
def test_a_million_steps_are_put_down_to_the_loops(count, message, lines):
    """From the kernel's words alone: the real steps take many seconds under emulation."""
    loops = "for (u64 i = 0; i < skb->len; i++) sink += i;\n" * count
    unit = snippet(
        f'volatile int sink;\nSEC("tc") int f(struct __sk_buff *skb) {{\n{loops}return 0; }}'
    )
    words = "BPF program is too large. Processed 1000001 insn\nprocessed 1000001 insns\n"
    messages = "libbpf: prog 'f': BPF program load failed: Argument list too long\n"
    (error,) = explain(build(unit), 7, messages, {"f": words}, pytest.fail).diagnostics
    assert message in error.message
    loops = [note for note in error.notes if note.location]
    assert [each.location.line for each in loops or [error]] == lines


@pytest.mark.parametrize(
    ("marked", "access", "pointer"),
    [
        ("x = a->b->^c + d->e;", "a->b->c", "a->b"),
        ("x = ^*count + 1;", "*count", "count"),
        ("x = y * ^*(u8 *)data;", "*(u8 *)data", "data"),
        ("*((u64 *)context) ^= 0;", "*((u64 *)context)", "context"),
        ("x = ^*task->name;", "*task->name", "task->name"),
        ("x = 2 *task->^pid;", "task->pid", "task"),
        ("if (p) p->rows[i].length ^+= q->n;", "p->rows[i].length", "p"),
        ("(*count)^++;", "*count", "count"),
        ("^++slot->hits;", "slot->hits", "slot"),
        ("x = ^bytes[i];", "bytes[i]", "bytes"),
        ("/* é */ x = ip->^ttl;", "ip->ttl", "ip"),
        ("x = ^READ(task, pid);", "", ""),
        ("x = find(key)->^pid;", "", ""),
        ("x = find(key)->next->^pid;", "", ""),
        ("x = a[b[0]]->next->^pid;", "", ""),
    ],
)
def test_names_come_from_the_source_line(marked, access, pointer):
    column = marked.encode().index(b"^") + 1
    place = Place(Location("a.c", 1, column, "f", marked.replace("^", "")))
    assert (place.access, place.pointer) == (access, pointer)


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("use(a, v->b);", "v->b"),
        ("use(a, b, sizeof(c));", "b"),
        ("use(a, find(b));", ""),
        ("use(find(a, c), b);", ""),
        ("USE(a, b);", ""),
    ],
)
def test_arguments_come_from_the_source_line(text, second):
    assert Place(Location("a.c", 1, 1, "f", text)).argument("use", 2) == second
