"""Names that the preprocessor itself expands: `__LINE__`, `_Pragma`, `__has_include` and so on."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING, Final

from cfront.basic.options import remapped
from cfront.basic.source import EXPANSION_SHIFT, VIA_ARGUMENT
from cfront.basic.warning_groups import is_known_group
from cfront.lex import embed, includes, messages, pragmas
from cfront.lex.tokens import IDENTIFIER, NUMBER, PAINTED, SPACING, STRING, WORD, Token, quote

if TYPE_CHECKING:
    from cfront.lex.preprocessor import Preprocessor

# Their values depend on more than the text of the file they are used in.
CONTEXT_NAMES: Final = (
    "__BASE_FILE__",
    "__COUNTER__",
    "__DATE__",
    "__INCLUDE_LEVEL__",
    "__TIME__",
    "__TIMESTAMP__",
)
_VALUE_NAMES: Final = (
    *CONTEXT_NAMES,
    "__FILE__",
    "__FILE_NAME__",
    "__FLT_EVAL_METHOD__",
    "__LINE__",
)
NAMES: Final = (
    *_VALUE_NAMES,
    "_Pragma",
    "__building_module",
    "__has_attribute",
    "__has_builtin",
    "__has_c_attribute",
    "__has_declspec_attribute",
    "__has_embed",
    "__has_extension",
    "__has_feature",
    "__has_include",
    "__has_include_next",
    "__has_warning",
    "__is_identifier",
    "__is_target_arch",
)

# The standard from which each is a feature. Before that, it is an extension.
_FEATURES: Final = {
    "attribute_deprecated_with_message": 0,
    "attribute_unavailable_with_message": 0,
    "attribute_unused_on_fields": 0,
    "enumerator_attributes": 0,
    "nullability": 0,
    "c_alignas": 2011,
    "c_alignof": 2011,
    "c_atomic": 2011,
    "c_generic_selections": 2011,
    "c_static_assert": 2011,
    "c_attributes": 2023,
    "c_fixed_enum": 2023,
}
_EXTENSIONS: Final = (
    "gnu_asm",
    "gnu_asm_goto_with_outputs",
    "statement_attributes_with_gnu_syntax",
)
_LAST_EPOCH: Final = 253402300799  # the end of the year 9999


def expand(pp: Preprocessor, name: Token, out: list[Token]) -> None:
    """Consumes the operands of `name`, if it has any, and appends what it stands for."""
    if name.text in _VALUE_NAMES:
        text = _value(pp, name)
    elif name.text == "defined":
        text = str(int(_defined(pp, name)))
    elif name.text == "_Pragma":
        _pragma_operator(pp, name, out)
        return
    elif name.text in NAMES:
        operands = _operands(pp, name)
        text = "0" if operands is None else str(int(_query(pp, name, operands)))
    else:
        if not name.loc >> EXPANSION_SHIFT:  # an older macro may still use a poisoned name
            pp.report(messages.POISONED, name.loc)
        out.append(Token(name.kind, name.text, name.loc, name.flags | PAINTED))
        return
    loc = name.loc | VIA_ARGUMENT  # the text at this place is not the token's own
    out.append(Token(STRING if text[0] == '"' else NUMBER, text, loc, name.flags & SPACING))


def _value(pp: Preprocessor, name: Token) -> str:
    which = name.text
    if which in CONTEXT_NAMES:
        pp.context_uses += 1
    if which == "__COUNTER__":
        pp.counter += 1
        return str(pp.counter - 1)
    if which == "__LINE__":
        loc = pp.expander.use_end if name.loc >> EXPANSION_SHIFT else name.loc
        return str(pp.sources.position(loc).line)
    if which == "__INCLUDE_LEVEL__":
        return str(len(pp.readers) - 1)
    if which == "__FLT_EVAL_METHOD__":
        return "0"
    if which in ("__DATE__", "__TIME__", "__TIMESTAMP__"):
        stamp = time.asctime(_now(pp, name))  # "Sat Jan  2 10:25:11 2027", in any locale
        parts = {"__DATE__": stamp[4:11] + stamp[20:], "__TIME__": stamp[11:19]}
        return quote(parts.get(which, stamp))
    path = pp.main_file.name if which == "__BASE_FILE__" else pp.sources.position(name.loc).file
    if which == "__FILE_NAME__":
        return quote(os.path.basename(path))
    return quote(remapped(path, pp.options.macro_prefix_map))


def _now(pp: Preprocessor, name: Token) -> time.struct_time:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if epoch is not None:
        if epoch.isdecimal() and len(epoch) < 20 and int(epoch) <= _LAST_EPOCH:
            return time.gmtime(int(epoch))
        pp.report(messages.BAD_EPOCH, name.loc, epoch, _LAST_EPOCH)
    file = pp.sources.file(name.loc)
    if name.text == "__TIMESTAMP__" and file.on_disk and os.path.exists(file.name):
        return time.localtime(os.path.getmtime(file.name))
    return time.localtime(pp.start_time)


def _defined(pp: Preprocessor, name: Token) -> bool:
    expander = pp.expander
    token = expander.peek()
    parenthesized = token is not None and token.kind == "("
    if parenthesized:
        expander.skip()
        token = expander.peek()
    if token is None:
        pp.report(messages.NAME_MISSING, name.loc)
        return False
    expander.skip()
    if not token.flags & WORD:
        pp.report(messages.NAME_NOT_IDENTIFIER, token.loc)
        return False
    if parenthesized:
        closing = expander.peek()
        if closing is None or closing.kind != ")":
            pp.report(messages.MISSING_AFTER, (closing or token).loc, ")", "defined")
            return False
        expander.skip()
    return pp.is_defined(token.text)


def _operands(pp: Preprocessor, name: Token) -> list[Token] | None:
    following = pp.expander.peek()
    if following is None or following.kind != "(":
        if name.text == "_Pragma":
            pp.report(messages.PRAGMA_NEEDS_STRING, name.loc)
        else:
            pp.report(messages.MISSING_AFTER, (following or name).loc, "(", name.text)
        return None
    arguments = pp.expander.read_arguments(name, 1)
    return None if arguments is None else arguments[0]


def _pragma_operator(pp: Preprocessor, name: Token, out: list[Token]) -> None:
    if pp.expander.argument_depth:
        out.append(name)  # it acts where the argument is put, if anywhere
        return
    operands = _operands(pp, name)
    if operands is None:
        return
    operands = pp.expander.expand_argument(operands)
    if len(operands) != 1 or operands[0].kind != STRING:
        pp.report(messages.PRAGMA_NEEDS_STRING, name.loc)
        return
    escaped = operands[0].text.lstrip("uUL8")[1:-1]
    text = "\\".join([part.replace('\\"', '"') for part in escaped.split("\\\\")])
    loc = name.loc | VIA_ARGUMENT
    tokens = [Token(t.kind, t.text, loc, t.flags) for t in pp.lexer.tokenize(text, 0, True)]
    pp.expander.argument_depth += 1  # so that a `_Pragma` among the operands stays a word
    out.extend(pragmas.handle(pp, loc, tokens))
    pp.expander.argument_depth -= 1


def _query(pp: Preprocessor, name: Token, operands: list[Token]) -> int:
    which = name.text
    if which in ("__has_include", "__has_include_next"):
        return includes.has_include(pp, name, operands)
    if which == "__has_embed":
        return embed.has_embed(pp, name, operands)
    if which == "__has_warning" and operands and all(token.kind == STRING for token in operands):
        flag = "".join([token.text[1:-1] for token in operands])
        return flag.startswith("-W") and is_known_group(flag[2:])
    if which in ("__has_attribute", "__has_c_attribute"):
        operands = pp.expander.expand_argument(operands)
    word = "".join([token.text for token in operands])
    scoped = len(operands) == 4 and operands[1].kind == operands[2].kind == ":"
    if not (len(operands) == 1 or scoped) or not operands[0].flags & WORD:
        if which != "__is_identifier":
            pp.report(messages.FEATURE_NEEDS_IDENTIFIER, (operands or [name])[0].loc)
        return 0
    if which in ("__has_attribute", "__has_c_attribute"):
        return pp.has_attribute(word, which == "__has_c_attribute")
    if which == "__has_builtin":
        return pp.has_builtin(word)
    if which == "__is_identifier":
        return operands[0].kind == IDENTIFIER
    if which == "__is_target_arch":
        return pp.options.target.name == ("bpfel" if word == "bpf" else word)
    if word.startswith("__") and word.endswith("__"):
        word = word[2:-2]
    if which == "__has_feature":
        return word in _FEATURES and pp.options.standard >= _FEATURES[word]
    return which == "__has_extension" and (word in _FEATURES or word in _EXTENSIONS)
