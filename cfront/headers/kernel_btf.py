"""`--kernel-btf`: serves `#include "vmlinux.h"` from BTF, a declaration at a time."""

from __future__ import annotations

import os
from hashlib import sha256
from typing import Final

from cfront.ast.declarations import TagDecl
from cfront.ast.node import Decl
from cfront.basic.messages import fatal
from cfront.basic.source import NOWHERE, SourceFile, encode
from cfront.basic.warning_state import WarningState
from cfront.btf.c_text import EPILOGUE, PROLOGUE, CHeader, Declaration, Declarations
from cfront.btf.reader import MAX_BTF_BYTES, Btf, is_btf
from cfront.btf.types import BtfError
from cfront.headers.btf_index import BtfIndex, index_parts
from cfront.headers.digests import digest
from cfront.headers.name_table import Key
from cfront.headers.on_demand import KnownTag, LazyHeader, Piece
from cfront.headers.store import Store
from cfront.headers.writer import WRITER
from cfront.lex.macros import Macro
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.search import NOT_SEARCHED, Header, HeaderSearch
from cfront.lex.tokens import Token
from cfront.sema.context import Sema
from cfront.sema.pragma_state import PragmaState

BAD_BTF: Final = fatal("cannot use --kernel-btf: {0}")

HEADER_NAME: Final = "<kernel BTF>/vmlinux.h"
_INDEX_NAME: Final = "btf"
# An empty declaration after the prologue marks the place of all the others.
_OPENING: Final = PROLOGUE + ";\n"


class KernelSearch(HeaderSearch):
    """Finds vmlinux.h in BTF. With `whole_text`, for `-E` and the like, it writes all of it."""

    def __init__(self, pp: Preprocessor, path: str) -> None:
        super().__init__(pp.options)
        self.whole_text = False
        self.digest = ""
        self.declarations = Declarations()
        self._pp: Final = pp
        self._path: Final = path

    def find(self, name: str, angled: bool, beside: str | None, first: int) -> Header | None:
        if os.path.basename(name) != "vmlinux.h":
            return super().find(name, angled, beside, first)
        self._pp.dependencies.setdefault(self._path, False)
        return Header(HEADER_NAME, True, NOT_SEARCHED, on_disk=False)

    def read(self, header: Header, most: int) -> bytes:
        if header.path != HEADER_NAME:
            return super().read(header, most)
        try:
            return encode(_OPENING + self._open())
        except BtfError as problem:
            self._pp.report(BAD_BTF, NOWHERE, problem)
        except OSError as failure:
            self._pp.report(BAD_BTF, NOWHERE, f"{self._path}: {failure.strerror}")
        return b""

    def marks_declarations(self, token: Token) -> bool:
        return token.kind == ";" and self.serves(self._pp.sources.file(token.loc))

    def serves(self, file: SourceFile) -> bool:
        return file.name == HEADER_NAME

    def _open(self) -> str:
        """Sets `declarations`, and gives the header's text after its opening."""
        data = self.contents.get(HEADER_NAME)
        if data is None:
            with open(self._path, "rb") as file:
                data = file.read(min(os.fstat(file.fileno()).st_size, MAX_BTF_BYTES + 1))
            if len(data) > MAX_BTF_BYTES or not data:  # too long to digest, or not a plain file
                data = _unwrapped(self._path)
            self.contents[HEADER_NAME] = data
        self.digest = digest(WRITER + sha256(data).hexdigest())
        is_whole = self.whole_text or self._pp.text_output
        uses_cache = self._pp.options.use_cache and not is_whole
        stored = Store().read(self.digest, _INDEX_NAME) if uses_cache else None
        if stored is not None:
            self.declarations = BtfIndex(stored)
            return EPILOGUE
        btf = Btf(data if is_btf(data) else _unwrapped(self._path), self._path)
        header = self.declarations = CHeader(btf)
        if uses_cache:
            self._store_index(header)
        return header.text()[len(PROLOGUE) :] if is_whole else EPILOGUE

    def _store_index(self, header: CHeader) -> None:
        try:
            index = index_parts(header)
        except BtfError:
            return  # as without a cache, damage is reported only if the program meets it
        Store().write(self.digest, _INDEX_NAME, index)


class KernelTypes(LazyHeader):
    """Made where the header's declarations stand, under the macros and pragmas in force there."""

    def __init__(self, search: KernelSearch, pp: Preprocessor, sema: Sema, position: int) -> None:
        self._declarations: Final = search.declarations
        self._is_lazy: Final = not search.whole_text
        self._pp: Final = pp
        self._position: Final = position
        self._state: Final = (sema.pragmas, sema.diagnostics.state)
        self._included_at: Final = pp.readers[-1].file.included_at
        self._macros: Final = pp.macros.copy()
        self._has_kfuncs: Final = "BPF_NO_KFUNC_PROTOTYPES" not in pp.macros
        # `#define bpf_timer bpf_timer___x` before the `#include` is how programs hide a type.
        self._old_names: Final[dict[str, str]] = {}
        first_own_macro = pp.sources.files[0].base + pp.sources.files[0].marker_offsets[-1]
        for name, macro in self._macros.items():
            new_name = macro.text[len(name) :].strip()
            if new_name.isidentifier() and macro.loc >= first_own_macro:
                self._old_names[new_name] = name
        self._pieces: Final[dict[Declaration, Piece]] = {}
        self._texts: Final[list[str]] = []
        # Stands for the declarations in the history of the headers that follow.
        texts = [macro.text for macro in self._macros.values()]
        self.description: Final = repr((search.digest, texts))

    def ordinary(self, key: Key) -> list[Piece]:
        found = self._find(key.name, False) if self._is_lazy else None
        if found is None or (found.kind == "kfunc" and not self._has_kfuncs):
            return []
        return [self._piece(found)]

    def tag(self, key: Key) -> KnownTag | None:
        found = self._find(key.name[1:], True) if self._is_lazy else None
        if found is None:
            return None
        piece = self._piece(found)
        pieces = [piece] if found.defined or found.kind == "enum" else []
        return KnownTag(found.kind, self._included_at, piece, pieces, found.defined)

    def ordinary_names(self) -> list[str]:
        return self._declarations.ordinary_names()

    def accepts_repeat(self, decl: Decl) -> bool:
        return self._find(decl.name, isinstance(decl, TagDecl)) is not None

    def prevails(self, decl: Decl) -> bool:
        return self._pp.sources.file(decl.loc).name == HEADER_NAME

    def pragmas(self, piece: Piece) -> tuple[PragmaState, WarningState]:
        return self._state

    def tokens(self, piece: Piece) -> list[Token]:
        pp = self._pp
        text = self._texts[piece.number]
        file = pp.sources.add_file(HEADER_NAME, encode(text), self._included_at, True)
        macros: dict[str, Macro] = pp.macros
        pp.macros = self._macros
        tokens = pp.expander.expand_line(pp.lexer.tokenize(text, file.base, True))
        pp.macros = macros
        return tokens

    def _find(self, name: str, is_tag: bool) -> Declaration | None:
        find = self._declarations.tag if is_tag else self._declarations.ordinary
        try:
            renamed = find(self._old_names[name]) if name in self._old_names else None
            return renamed or (None if name in self._macros else find(name))
        except BtfError as problem:
            self._pp.report(BAD_BTF, NOWHERE, problem)
            return None

    def _piece(self, declaration: Declaration) -> Piece:
        piece = self._pieces.get(declaration)
        if piece is None:
            # They have no order among themselves, so each sees all the others.
            piece = Piece(self, len(self._texts), self._position, self._position + 1)
            self._pieces[declaration] = piece
            self._texts.append(declaration.text)
        return piece


def _unwrapped(path: str) -> bytes:
    """The BTF in an ELF file, an archive or a kernel image."""
    from cfront.elf.contents import ELF_MAGIC, read_bytes
    from cfront.elf.errors import ElfError
    from cfront.elf.file import ElfFile

    try:
        whole = read_bytes(path)
        data = ElfFile(whole, path).section_data(".BTF") if whole.startswith(ELF_MAGIC) else whole
    except ElfError as problem:
        raise BtfError(str(problem)) from problem
    if data is None:
        raise BtfError(f"{path}: it has no .BTF section")
    return data
