"""No builtin and no kind of node is missing from a table, or handled as if it were another."""

import re
from typing import get_args

import pytest

import cfront
from cfront.ast import builtins, declarations, expressions, node, outline, statements, types
from cfront.basic.options import Options
from cfront.sema.expr import atomics
from cfront.sema.expr import builtins as checks
from cfront.views import tree

BUILTINS = [builtins.find_builtin(name, Options().target) for name in builtins.all_names()]
INTEGERS = ["0x12345678u", "0xfffffff0u", "7u", "96u"]
FLOATS = ["1.5", "-2.0", "0.0", "1e-310", "-__builtin_inf()", '__builtin_nan("")']


def of_family(*families):
    return [each for each in BUILTINS if each.family in families]


def argument_lists(builtin):
    if builtin.family == builtins.ALIGNMENT:
        return [[value, "16u"] for value in INTEGERS]
    if builtin.operation in ("min", "max", "add_sat", "sub_sat"):
        return [
            [f"({type})-100", f"({type}){n}"] for type in ("char", "unsigned") for n in (-90, 90)
        ]
    if builtin.name.endswith(("_abs", "_bitreverse", "bswapg")) and not builtin.signature:
        return [["(char)1"], ["(short)-300"], ["129"]]
    if builtin.family == builtins.BITS:
        return [[value, "5"][: max(len(builtin.signature) - 1, 1)] for value in INTEGERS]
    if builtin.operation == "fabs" or builtin.operation in builtins.FLOAT_TESTS:
        return [[value] for value in FLOATS]
    return [[value, other] for value in FLOATS for other in ("1.5", "-2.0")]


def test_folding_agrees_with_generated_code():
    """The second call of each pair is on variables, so LLVM works it out from cfront's IR."""
    functions = []
    for builtin in of_family(builtins.BITS, builtins.ALIGNMENT, builtins.FLOATING):
        for number, values in enumerate(argument_lists(builtin)):
            names = ["a", "b"][: len(values)]
            variables = [f"__auto_type {a} = {b};" for a, b in zip(names, values, strict=True)]
            functions.append(f"""int test_{builtin.name}_{number}(void) {{
                static const double folded = {builtin.name}({", ".join(values)});
                {" ".join(variables)}
                double computed = {builtin.name}({", ".join(names)});
                return folded == computed || (folded != folded && computed != computed);
            }}""")
    functions = [each for each in functions if not re.search("(fabs|copysign)l", each)]
    source = "int abs(int);\n" + "\n".join(functions)
    ir = cfront.compile(source, target="x86_64", flags=["-O1", "-w"]).optimized_ir
    results = re.findall(r"@(test_\w+)\(.*\nentry:\n *(.*)", ir)
    assert len(results) == len(functions)
    assert [name for name, body in results if body != "ret i32 1"] == []


@pytest.mark.parametrize(
    ("family", "operations"),
    [
        (builtins.BITS, builtins.BitOperation),
        (builtins.ALIGNMENT, builtins.AlignmentOperation),
        (builtins.FLOATING, builtins.FloatOperation),
        (builtins.MEMORY, builtins.MemoryOperation),
        (builtins.HINT, builtins.HintOperation),
        (builtins.QUERY, builtins.QueryOperation),
        (builtins.ATOMIC_COMPARE, builtins.CompareForm),
    ],
)
def test_each_operation_has_a_builtin(family, operations):
    assert {each.operation for each in of_family(family)} == set(get_args(operations))


def test_sema_has_a_check_for_each_builtin_without_a_signature():
    assert {*checks._QUERIES, "offsetof"} == set(get_args(builtins.QueryOperation))
    unsigned = {each.family for each in BUILTINS if not each.signature}
    assert unsigned - checks._BY_FAMILY.keys() == {builtins.QUERY}
    shaped = {
        (each.family, each.operation)
        for each in BUILTINS
        if checks._BY_FAMILY.get(each.family) is atomics.operation
        and each.family not in (builtins.ATOMIC_FETCH_OP, builtins.ATOMIC_OP_FETCH)
    }
    assert shaped == atomics._SHAPES.keys()


def leaf_classes(base, *modules):
    classes = [each for module in modules for each in vars(module).values()]
    classes = {each for each in classes if isinstance(each, type) and issubclass(each, base)}
    return classes - {parent for each in classes for parent in each.__bases__}


def test_each_node_has_a_kind():
    named_by_keyword = {statements.Loop}
    never_shown = {statements.ExprStmt, declarations.TypeName}
    nodes = leaf_classes(node.Node, declarations, expressions, statements)
    assert nodes - named_by_keyword - never_shown == outline._KINDS.keys()


def test_each_proper_type_has_a_kind():
    proper = leaf_classes(types.Type, types) - leaf_classes(types.Sugar, types)
    assert proper - {types.RecordType, types.EnumType} == tree._TYPE_KINDS.keys()
