"""The view for pycparser: its own tree on standard C, and C that means the same on any."""

import io
import re
from pathlib import Path

import pytest
from pycparser import CParser, c_ast
from pycparser.c_generator import CGenerator

import cfront

INPUTS = Path(__file__).with_name("Inputs")


def shown(tree):
    text = io.StringIO()
    tree.show(text, attrnames=True, nodenames=True, showemptyattrs=False)
    return text.getvalue()


def test_standard_c_gives_pycparsers_own_tree():
    source = (INPUTS / "standard.c").read_text()
    unit = cfront.compile(source, target="x86_64")
    assert shown(unit.to_pycparser()) == shown(CParser().parse(source))


@pytest.mark.parametrize(("name", "target"), [("standard.c", "x86_64"), ("gnu.c", "bpf")])
def test_generated_c_compiles_to_the_same(name, target):
    def meaning(unit):
        code = re.sub(r",? ![\w.]+ !\d+|^\s*#dbg.*\n|^!.*\n?", "", unit.ir, flags=re.M)
        return re.sub(r"__again_\d+|again\d*", "again", code), [tag[:4] for tag in unit.tags]

    unit = cfront.compile(
        (INPUTS / name).read_text(), target=target, flags=["-mcpu=v4"] * (target == "bpf")
    )
    text = CGenerator().visit(unit.to_pycparser())
    again = cfront.compile(text, target=target, flags=["-mcpu=v4"] * (target == "bpf"))
    assert meaning(again) == meaning(unit)


def test_what_sema_rewrites_is_given_as_c():
    source = """#pragma clang section bss = "own"
        int total;
        unsigned bits(float f) { return __builtin_bit_cast(unsigned, f); }"""
    text = CGenerator().visit(cfront.parse(source).to_pycparser())
    assert '[[gnu::section("own")]] int total;' in text
    assert "return __builtin_bit_cast(unsigned, f);" in text


def test_thread_local_is_a_storage_class():
    tree = cfront.parse("static __thread int x;", target="x86_64").to_pycparser()
    assert tree.ext[0].storage == ["static", "_Thread_local"]


@pytest.fixture(scope="module")
def gnu_tree():
    return cfront.parse(INPUTS / "gnu.c").to_pycparser()


def test_tags_are_reachable(gnu_tree):
    record = gnu_tree.ext[0].type
    by_name = {getattr(node, "name", None): node for node in gnu_tree.ext}
    function, pointer = gnu_tree.ext[-1], by_name["name"].type
    tagged = [record, record.decls[0], by_name["first"], by_name["second"], function]
    tagged += [function.decl.type.args.params[0], pointer, pointer.type]
    assert [cfront.pycparser_tags(node) for node in tagged] == [
        *(["record"], ['é"\n'], ["first"], [], ["function"]),
        *(["argument"], ["user"], ["user"]),
    ]


def test_visitors_see_into_extensions(gnu_tree):
    class Calls(c_ast.NodeVisitor):
        def visit_FuncCall(self, node):
            found.append((node.name.name, node.coord.line, node.coord.column))

    found = []
    Calls().visit(gnu_tree)
    assert found[0] == ("renamed", 24, 41)
