"""Tokens, literals, and files as people save them."""

import pytest
from support.preprocess import all_tokens, diagnose, expand, preprocessor

from cfront.lex.literals import read_character, read_number, read_string


def kinds(source, *flags):
    return [token.kind for token in all_tokens(preprocessor(source, *flags))]


def test_tokens_are_as_long_as_they_can_be():
    assert expand("a+++b>>=1.e+3..0x1p-2...$x->y") == "a ++ + b >>= 1.e+3..0x1p-2...$x -> y"
    assert expand('u8"a"L\'b\'x"c" .. :: @') == 'u8"a" L\'b\' x "c" . . : : @'


def test_alternative_spellings_share_a_kind():
    assert kinds("<: %> __asm__ __const _Nonnull") == ["[", "}", "asm", "const", "_Nullable"]


@pytest.mark.parametrize(
    ("standard", "keywords"),
    [
        ("c89", []),
        ("c99", ["inline", "restrict"]),
        ("gnu17", ["asm", "typeof", "inline", "restrict"]),
        ("c23", ["typeof", "inline", "restrict", "_Bool", "true"]),
    ],
)
def test_keywords_follow_the_standard(standard, keywords):
    found = kinds("asm typeof inline restrict bool true", f"-std={standard}")
    assert [kind for kind in found if kind != "identifier"] == keywords


@pytest.mark.parametrize(
    "data",
    [
        b"#define A \\\r\n 1\r\nint x = A;\r\n",
        b"\xef\xbb\xbf#define A 1\nint x = A;",
        b"/* caf\xe9 */ int x // \xff\n= 1;",
        b"\x0c#define A \\  \n 1\n\x0cint\x0bx = A;",
        b"i\\\nnt x = 1; // \\\n hidden",
        b"int x = 1;\r// old Mac\r",
    ],
)
def test_ordinary_files(data):
    assert expand(data) == "int x = 1 ;"


def test_only_strict_c_has_trigraphs():
    assert expand('??=define A "??!"\nA', "-std=c99") == '"|"'
    assert expand('"??!"') == expand('"??!"', "-std=c23") == '"??!"'


def test_a_quote_after_a_hex_letter_may_open_a_character():
    assert expand("case'a': /*\n*/ x") == "case 'a' : x"


def test_names_beyond_ascii():
    assert expand("#define é 1\n\\u00e9 größe") == "1 größe"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("int x;".encode("utf-16"), "UTF-16 (LE) byte order mark"),
        ("int x;".encode("utf-16-be"), "binary or UTF-16"),
        (b"\x7fELF\x02\x01\x01" + bytes(60), "binary or UTF-16"),
        (b"int caf\xe9;", "not valid UTF-8"),
        ("int\u00a0x;".encode(), "Unicode character as whitespace"),
    ],
)
def test_foreign_bytes_get_one_message(data, cause):
    (diagnostic,) = diagnose(data)
    assert cause in diagnostic.message


def test_locations_survive_line_splices():
    pp = preprocessor("a\\\nb \\\n  c")
    assert [str(pp.sources.position(t.loc)) for t in all_tokens(pp)] == ["main.c:1:1", "main.c:3:3"]


@pytest.mark.parametrize("unit", ["x /* a\n# b\n*/ y\n", 'x "/*" \\\n y // #\n', "x\n\ny\n"])
def test_a_large_file_is_cut_only_between_lines(unit):
    pp = preprocessor(unit * 5000)
    assert [t.text for t in all_tokens(pp) if t.kind != "string"] == ["x", "y"] * 5000
    assert not pp.diagnostics.reported


def test_a_long_line_comes_in_bounded_batches():
    assert len(preprocessor("1," * 20000).read()) < 5000


def literal(read, source, *arguments):
    pp = preprocessor(source, "-std=gnu23")
    tokens = all_tokens(pp)
    value = read(tokens if read is read_string else tokens[0], pp.diagnostics, *arguments)
    return value, [diagnostic.message for diagnostic in pp.diagnostics.reported]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("12", (12, True, False, 0, False)),
        ("017u", (15, False, True, 0, False)),
        ("0XfFLLU", (255, False, True, 2, False)),
        ("0b1'01ul", (5, False, True, 1, False)),
        ("18446744073709551616uwb", (1 << 64, True, True, 0, True)),
    ],
)
def test_integers(source, expected):
    n, _ = literal(read_number, source)
    assert (n.value, n.decimal, n.unsigned, n.longs, n.bit_precise) == expected


@pytest.mark.parametrize(
    ("source", "expected"), [("09.5F", (9.5, "f")), ("1e-2", (0.01, "")), ("0x.8p2L", (2.0, "l"))]
)
def test_floats(source, expected):
    value, _ = literal(read_number, source)
    assert (value.number, value.suffix) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("08", "invalid digit '8' in octal constant"),
        ("1f", "invalid digit 'f' in decimal constant"),
        ("0x", "invalid suffix 'x' on integer constant"),
        ("1lL", "invalid suffix 'lL' on integer constant"),
        ("1.0u", "invalid suffix 'u' on floating constant"),
        ("1e+", "exponent has no digits"),
        ("0x1.0", "hexadecimal floating constant requires an exponent"),
        ("9" * 5000, "integer literal is too large to be represented in any integer type"),
    ],
    ids=lambda value: value[:8],
)
def test_bad_numbers(source, message):
    assert literal(read_number, source) == (None, [message])


def test_characters():
    assert literal(read_character, r"'\xff'", False) == (("", -1), [])
    assert literal(read_character, r"'\xff'", True) == (("", 255), [])
    assert literal(read_character, "u'é'", False) == (("u", 0xE9), [])
    assert literal(read_character, "'ab'", False)[0] == ("", 0x6162)
    assert "too large" in literal(read_character, "'é'", False)[1][0]


def test_strings():
    assert literal(read_string, r'"a\n\101\x41" "\u00e9"', False) == (("", b"a\nAA\xc3\xa9"), [])
    assert literal(read_string, b'"\xe9\\0"', False) == (("", b"\xe9\0"), [])
    assert literal(read_string, '"a" u"😀"', True) == (("u", "a😀".encode("utf-16-be")), [])
    assert literal(read_string, r'"\x100"', False)[1] == ["hex escape sequence out of range"]
