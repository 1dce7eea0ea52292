"""A unit's tags, and `cfront explain`."""

import io
import json

import pytest

import cfront
from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.cli.main import run
from cfront.elf.file import ElfFile

MACROS = """\
#define D(text) __attribute__((btf_decl_tag(text)))
#define T(text) __attribute__((btf_type_tag(text)))
"""
PROGRAM = (
    MACROS
    + """\
typedef struct [[clang::preserve_access_index]] { char on : 1; int pid D("key"); char last; } task;
int pid_of(task T("rcu") * D("nonnull")) D("one");
int pid_of(task T("rcu") *t) D("two") D("one") { return ((task *)t)->pid; }
"""
)


def tags(source):
    found = cfront.parse(MACROS + source).tags
    return [(tag.kind, tag.text, tag.owner, tag.owner_kind) for tag in found]


def test_owners():
    assert tags("""
        struct D("r") s { struct { int D("m") x; } in; union { int D("a") y; }; };
        typedef int T("t") *handle D("h");
        handle untouched;
        int (*callback)(char T("p") *);
        void f(int D("i")) { static int D("l") n; (void)(long T("c") *)0; }
    """) == [
        ("decl", "r", "struct s", "struct"),
        ("decl", "m", "struct s.in.x", "member"),
        ("decl", "a", "struct s.y", "member"),
        ("type", "t", "handle", "typedef"),
        ("decl", "h", "handle", "typedef"),
        ("type", "p", "callback", "variable"),
        ("decl", "i", "f(#1)", "parameter"),
        ("decl", "l", "f.n", "variable"),
        ("type", "c", "f", "expression"),
    ]


def test_redeclarations_are_merged():
    found = cfront.parse(PROGRAM).tags
    assert [(tag.text, tag.owner, tag.declaration.line) for tag in found] == [
        ("key", "task.pid", 3),
        ("one", "pid_of", 4),
        ("rcu", "pid_of(t)", 4),
        ("nonnull", "pid_of(t)", 4),
        ("two", "pid_of", 5),
    ]


@pytest.mark.parametrize(
    "declaration",
    [
        'const volatile char T("a") T("b") *v;',
        'int T("a") * T("b") const *restrict v[2];',
        'typedef const int T("a") tagged; tagged T("b") *v;',
        'typedef long T("a") *pointer; const pointer v;',
        'void T("a") *(*v)(void);',
    ],
)
def test_chains_are_those_of_the_object(declaration):
    unit = cfront.compile(MACROS + declaration)
    btf = Btf(ElfFile(unit.object, "a.o").section_data(".BTF"), "a.o")
    link = btf[btf[btf.find("v", types.VAR)[0]].type]
    chain = []
    while link.id and link.kind != types.INT:
        detail = {types.TYPE_TAG: f' "{link.name}"', types.TYPEDEF: f" {link.name}"}
        count = f" {link.count}" * (link.kind == types.ARRAY)
        chain.append(types.KIND_NAMES[link.kind] + detail.get(link.kind, count))
        link = btf[link.type]
    assert unit.tagged_pointers[-1].chain == [*chain, link.name if link.id else "void"]


@pytest.fixture
def explain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.c").write_text(PROGRAM)

    def call(*argv):
        output, errors = io.BytesIO(), io.StringIO()
        status = run(["explain", *argv], io.BytesIO(), output, errors)
        return status, output.getvalue().decode(), errors.getvalue()

    return call


def test_text(explain):
    status, text, _ = explain("a.c", "-w", "--layout", "task")
    assert status == 0
    assert (
        text
        == """\
Declaration tags:
  member task.pid      "key"      from line 3
  function pid_of      "one"      from line 4
                       "two"      from line 5
  parameter pid_of(t)  "nonnull"  from line 4

Tagged pointers:
  line 5  pid_of(t)  PTR -> TYPE_TAG "rcu" -> TYPEDEF task -> struct task

What the kernel makes of them:
  "rcu"  protected by RCU

CO-RE accesses:
  where   function  root  access  kind      offset  expression
  line 5  pid_of    task  0:1     byte_off  4       ((task *)t)->pid

Layout of task: 12 bytes, aligned to 4, 6 bytes and 7 bits unused
  offset  size     member     type
  0:0     1 bit    on         char
  0:1     31 bits  (hole)
  4       4        pid        int
  8       1        last       char
  9       3        (padding)
"""
    )


def test_json_is_the_librarys(explain):
    _, text, _ = explain("--json", "a.c", "--layout=task")
    report = json.loads(text)
    assert report == cfront.explain(PROGRAM, layouts=["task"], name="a.c").to_json()
    assert list(report) == ["file", "tags", "pointers", "accesses", "layouts", "decisions"]
    assert report["accesses"][0]["location"] == {"file": "a.c", "line": 5, "column": 70}
    assert report["layouts"][0]["holes"][0] == {"bit_offset": 1, "bit_width": 31}


def test_control_characters_stay_text():
    explanation = cfront.explain(MACROS + r'int x D("a\033[2J\n\"\xff");')
    assert r'"a\033[2J\n\"\377"' in str(explanation)
    assert json.loads(json.dumps(explanation.to_json()))["tags"][0]["text"] == 'a\033[2J\n"\udcff'


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["absent.c"], "absent.c: No such file"),
        (["a.c", "--layout", "tusk"], "no type 'tusk'; did you mean 'task'?"),
        (["a.c", "--layout", "int"], "'int' is not a struct or union"),
        (["a.c", "-Dtask=1"], "a.c:3:"),
        (["a.c", "--jsn"], "unknown argument"),
        ([], "name one C file"),
    ],
)
def test_errors(explain, argv, message):
    status, text, errors = explain(*argv)
    assert (bool(status), text) == (True, "")
    assert message in errors


def test_a_database_and_a_type_name_in_two_words(explain, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/b.c").write_text("struct event { WIDTH pid; };")
    entry = {"directory": "src", "file": "b.c", "command": "cfront -DWIDTH=short -c b.c"}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    status, text, _ = explain("--layout", "struct", "event", "-p", ".", "src/b.c")
    assert (status, "Layout of struct event: 2 bytes" in text) == (0, True)
