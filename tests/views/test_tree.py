"""Nodes, types, layouts and look-ups."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import cfront

SOURCE = """\
#define TAG(text) __attribute__((btf_decl_tag(text)))
#define TWICE(x) ((x) + (x))
typedef unsigned int u32;
struct TAG("early") event;
struct TAG("late") event { u32 pid TAG("key"); char kind : 3; union { long id; char *name; }; };
enum state { IDLE = 2, BUSY };
extern const u32 limits[4] TAG("first");
const u32 limits[4] TAG("second") __attribute__((section("é")));
static int helper(const char *text, ...);
int handle(struct event *event)
{
    for (int i = 0; i < BUSY; i++)
        event->id += TWICE(helper("a\\n", 1.5));
    return 0;
}
"""


@pytest.fixture(scope="module")
def unit():
    return cfront.parse(SOURCE, name="a.c")


def test_top_level_nodes(unit):
    found = [(n.kind, n.name, n.location.line, n.is_definition) for n in unit.ast.children]
    assert found == [
        ("TypedefDecl", "u32", 3, True),
        ("RecordDecl", "event", 4, False),
        ("RecordDecl", "event", 5, True),
        ("EnumDecl", "state", 6, True),
        ("VarDecl", "limits", 7, False),
        ("VarDecl", "limits", 8, True),
        ("FunctionDecl", "helper", 9, False),
        ("FunctionDecl", "handle", 10, True),
    ]
    assert [field.name for field in unit.ast.walk("FieldDecl")] == ["pid", "kind", "id", "name", ""]


def test_expressions(unit):
    (assignment,) = unit.lookup("handle").walk("CompoundAssignOperator")
    assert repr(assignment) == "<CompoundAssignOperator += 'long' at a.c:13:19>"
    member = assignment.children[0]
    assert (member.text, member.declaration.kind) == ("event->id", "FieldDecl")
    calls = list(assignment.walk("CallExpr"))
    assert [(call.name, call.location.line) for call in calls] == [("helper", 13)] * 2
    assert calls[0].declaration == unit.lookup("helper")
    assert calls[0].declaration.storage == "static"
    literals = calls[0].walk("StringLiteral", "FloatingLiteral")
    assert [literal.value for literal in literals] == ["a\n", 1.5]


def test_lookup(unit):
    assert unit.lookup("limits").tags == ["first", "second"]
    assert unit.lookup("limits").attributes[-1][:2] == ("section", ("é",))
    assert unit.lookup("struct event").tags == unit.lookup("event").tags == ["early", "late"]
    assert [node.tags for node in unit.ast.children[1:3]] == [["early"], ["early", "late"]]
    assert unit.lookup("BUSY").value == 3
    assert [unit.lookup(name) for name in ("absent", "union event", "i", "")] == [None] * 4


def test_types(unit):
    limits = unit.lookup("limits").type
    assert (str(limits), str(limits.canonical)) == ("const u32[4]", "const unsigned int[4]")
    assert (limits.kind, limits.length, limits.size, limits.alignment) == ("array", 4, 16, 4)
    assert limits.target.qualifiers == ["const"]
    helper = unit.lookup("helper").type
    assert (helper.size, str(helper.target)) == (None, "int")
    assert helper.parameters == [unit.type("const char *")]
    assert unit.type("struct event *[2]").target.target.declaration == unit.lookup("event")
    assert unit.type('char [[clang::btf_type_tag("u")]] *').target.tags == ["u"]


@pytest.mark.parametrize("name", ["struct absent *", "limits", "int x", "int; int", "", "'", "é"])
def test_a_bad_type_name_leaves_no_trace(unit, name):
    with pytest.raises(LookupError, match="has no type"):
        unit.type(name)
    assert unit.lookup("struct absent") is None
    assert not any(each.is_error for each in unit.diagnostics)


def test_layout(unit):
    layout = unit.type("event").layout
    assert (layout.size, layout.alignment, layout.holes) == (16, 8, [(35, 29)])
    assert layout.member("kind")[2:6] == (4, 1, 32, 3)
    assert layout.member("name")[:4] == ("name", "char *", 8, 8)
    with pytest.raises(cfront.LayoutError, match="not a struct or union"):
        _ = unit.type("u32").layout


@pytest.fixture
def project(tmp_path):
    """A program whose header is long enough for the cache."""
    records = [f"struct s{n} {{ int a{n}; struct s{n + 1} *next; }};\n" for n in range(400)]
    tagged = 'int marked(void) __attribute__((btf_decl_tag("in header")));\n'
    (tmp_path / "big.h").write_text("".join(records) + tagged + "typedef struct s9 nine;\n")
    (tmp_path / "main.c").write_text('#include "big.h"\nint f(struct s1 *p) { return p->a1; }\n')
    return tmp_path / "main.c"


def observations(unit):
    record = unit.lookup("struct s300")
    found = [repr(record), repr(record.children), unit.type("nine").layout, unit.tags, unit.ir]
    return [*found, [repr(node) for node in unit.ast.walk()], record in unit.ast.children]


def test_nothing_depends_on_the_cache(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CFRONT_CACHE_DIR", str(tmp_path / "cache"))
    plain = observations(cfront.compile(project, flags=["--no-cache"]))
    assert plain[-1]
    assert [tag.text for tag in plain[3]] == ["in header"]
    assert observations(cfront.compile(project)) == plain
    assert any((tmp_path / "cache").iterdir())
    assert observations(cfront.compile(project)) == plain


def test_the_tree_is_of_the_bytes_that_were_compiled(project):
    cfront.compile(project)
    unit = cfront.compile(project)
    shutil.rmtree(project.parent)
    assert len(unit.ast.children) == 403
    assert unit.diagnostics == []


def test_a_node_outlives_its_unit(project):
    cfront.compile(project)
    record = cfront.compile(project).lookup("struct s7")
    assert record.children[1].type.target.declaration.location.line == 9


def test_threads_share_a_unit(project):
    cfront.compile(project)
    unit = cfront.compile(project)
    with ThreadPoolExecutor(4) as pool:
        sizes = pool.map(lambda n: unit.type(f"struct s{n // 4}").size, range(1600))
    assert set(sizes) == {16}


def test_long_flat_code():
    arms = " else ".join(f"if (x == {n}) x++;" for n in range(2000))
    unit = cfront.parse(f"int f(int x) {{ {arms} return {' + '.join(['x'] * 5000)}; }}")
    assert len(list(unit.ast.walk("IfStmt", "BinaryOperator"))) == 2000 + 2000 + 4999
    assert unit.tags == []
    assert unit.to_pycparser().ext[0].decl.name == "f"
