"""A declaration that waits loses nothing, even an effect that nobody told the cache of."""

import contextlib
import re

import pytest
from support.tools import ROOT

import cfront
from cfront.api.pipeline import Compilation
from cfront.ast.declarations import Entity
from cfront.basic.diagnostics import FatalError
from cfront.basic.fields import field_names
from cfront.basic.options import Options
from cfront.headers.effects import SemaState, Watch
from cfront.lex.tokens import END
from cfront.parser.file_scope import new_parser, parse_item

BOTH = '#include "a.h"\n#include "b.h"\n'


def test_a_weak_pragma_about_another_headers_function(project):
    project.write({"a.h": "extern int maybe(void);", "b.h": "#pragma weak maybe\n"})
    text = project.agreed(BOTH + "int f(void) { return maybe ? maybe() : 0; }")[1].decode()
    assert re.search(r"declare .*extern_weak .*@maybe", text)


@pytest.mark.parametrize("first_seen", [BOTH, '#include "b.h"\n', '#include "a.h"\n'])
def test_a_block_scope_extern_joins_a_later_declaration(project, first_seen):
    project.header("a.h", "static inline int hz(void) { extern int HZ; return HZ; }")
    project.header("b.h", 'extern int HZ __attribute__((section(".kconfig")));')
    project.compile(first_seen)
    assert b'section ".kconfig"' in project.agreed(BOTH + "int f(void) { return hz(); }")[1]


def test_a_block_scope_extern_waits_but_is_still_checked_against(project):
    project.header("a.h", "static inline int hz(void) { extern int jiffies; return jiffies; }")
    assert "different type" in project.agreed('#include "a.h"\nlong jiffies;')[2]
    assert "did you mean" not in project.agreed('#include "a.h"\nint v = sizeof jifies;')[2]
    assert "hz" not in project.parsed('#include "a.h"')


@pytest.mark.parametrize(
    ("header", "later"),
    [
        ("int g(); static inline int f(void) { return g(1L); }", "int g(long);"),
        ("extern int v[]; static inline int f(void) { return v[1]; }", "extern int v[5];"),
        ("static inline int f(void) { struct s *p = 0; return !p; }", "struct s { int n; } s;"),
    ],
)
def test_a_declaration_that_waited_is_blind_to_later_ones(project, header, later):
    project.header("a.h", header)
    assert project.agreed(f'#include "a.h"\n{later}\nint h(void) {{ return f(); }}', "-O0")[0] == 0


def test_a_body_that_is_read_for_another_is_no_effect(project):
    project.write({"a.h": "struct lock { int n; }; struct device { struct lock lock; };"})
    project.write({"b.h": "struct port { struct lock *shared; struct device device; };"})
    project.compile('#include "a.h"')
    project.compile(BOTH)
    assert project.parsed(BOTH) == set()


def set_a_flag(sema):
    sema.unit.has_btf_tags = True


def grow_a_container(sema):
    sema.undeclared_library_functions.add("novel")


def change_an_earlier_declaration(sema):
    sema.lookup("early").asm_label = "renamed"


def change_an_entity(sema):
    sema.lookup("early").entity.inline_only = True


def change_a_tag(sema):
    sema.scopes.lookup_tag("record").typedef_name = "renamed"


@pytest.mark.parametrize(
    "effect",
    [set_a_flag, grow_a_container, change_an_earlier_declaration, change_an_entity, change_a_tag],
)
def test_any_new_effect_is_noticed(effect):
    compilation = Compilation(Options(), "main.c", b"int early(void); struct record;")
    assert compilation.parse()
    sema = compilation.sema
    watch = sema.scopes.journal = Watch(SemaState(sema))
    sema.lookup("early").entity.referenced = True
    assert watch.only_declares()
    assert watch.used_names() == ["early"]
    effect(sema)
    assert not watch.only_declares()


def test_the_library_lists_the_tags_of_unused_declarations(project):
    tagged = "".join(f'int v{n}(void) __attribute__((btf_decl_tag("t{n}")));' for n in range(3))
    project.write({"a.h": tagged})
    project.agreed('#include "a.h"')
    assert len(cfront.parse('#include "a.h"').tags) == 3
    assert len(project.entries()) == 1


def reachable(sema):
    """Every object of the tree that a name leads to, each with a copy of its fields."""
    found, pending = {}, [sema.scopes.file, sema.scopes.local_externs]
    while pending:
        value = pending.pop()
        if isinstance(value, (dict, list, tuple, set)):
            pending += value.values() if isinstance(value, dict) else value
        elif type(value).__module__.startswith("cfront.") and id(value) not in found:
            names = [name for name in field_names(value) if name != "referenced"]
            found[id(value)] = value, [copy_of(getattr(value, name, None)) for name in names]
            pending += [getattr(value, name, None) for name in names]
    del found[id(sema.scopes.file)]
    return found


def copy_of(value):
    return value.copy() if isinstance(value, (dict, list, set)) else value


def name_of(changed):
    return changed.first.name if isinstance(changed, Entity) else getattr(changed, "name", None)


def test_sema_keeps_no_effect_where_the_watch_does_not_look():
    """The watch compares what is looked up by name. This compares all that can be reached."""
    paths = [path for name in ("codegen", "sema") for path in (ROOT / "tests" / name).rglob("*.c")]
    texts = [path.read_bytes() for path in sorted(paths)]
    waiting = 0
    for text in [text for text in texts if b"#include" not in text and len(text) < 5000]:
        compilation = Compilation(Options(), "main.c", text)
        sema, read = compilation.sema, compilation.preprocessor.read
        state, parser = SemaState(sema), new_parser(sema, read)
        before = reachable(sema)
        while not compilation.failed:
            parser.resume(parser.tokens[parser.index :] or read())
            if parser.token.kind == END:
                break
            watch = sema.scopes.journal = Watch(state)
            with contextlib.suppress(FatalError):
                parse_item(parser)
            after = reachable(sema)
            if watch.only_declares() and not watch.has_other_effects:
                waiting += 1
                changed = [old[0] for key, old in before.items() if after.get(key, old) != old]
                own = {*watch.names, *watch.local_externs, *[t.name for t in watch.shaped_tags]}
                assert {name_of(each) for each in changed} <= own, text
            before = after
    assert waiting > 200
