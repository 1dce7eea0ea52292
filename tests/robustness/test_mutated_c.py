"""A quick seeded run of what bench/fuzz_c.py does at length."""

from support.c_mutation import clang_error, first_error, mutants
from support.tools import ROOT, needs_clang

FLAGS = ["-target", "bpf", "-g", "-Wall", "-Wextra"]
PATHS = [
    *ROOT.glob("samples/*.c"),
    *ROOT.glob("tests/codegen/**/*.c"),
]
TEXTS = [path.read_text() for path in sorted([*PATHS, ROOT / "tests/parser/gnu_forms.c"])]
SEEDS = [text for text in TEXTS if "#include" not in text and len(text) < 3000]


def test_every_mutant_gets_a_located_error_or_valid_ir():
    errors = [first_error(source, FLAGS) for source in mutants(SEEDS, 600, seed=1)]
    assert all(error.location is not None for error in errors if error is not None)
    assert 30 < errors.count(None) < 570


@needs_clang
def test_clang_accepts_the_same_mutants():
    disputed = [
        source
        for source in mutants(SEEDS, 200, seed=2)
        if (first_error(source, FLAGS) is None) != (clang_error(source, FLAGS) is None)
    ]
    assert len(disputed) <= 2, disputed
