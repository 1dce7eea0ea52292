"""Declaration nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.node import Attribute, Decl, Expr, Node, Stmt, present
from cfront.ast.types import (
    ERROR,
    VOID,
    EnumType,
    FunctionType,
    IntType,
    RecordType,
    Type,
    TypedefType,
)

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.ast.statements import Block
    from cfront.basic.warning_state import WarningState


class Specifiers:
    """What stands before the declarators of a declaration, a parameter or a type name."""

    def __init__(self, loc: int) -> None:
        self.loc: Final = loc
        self.type: Type = ERROR  # with its qualifiers and type tags
        self.storage = ""  # typedef, extern, static, auto, register or constexpr
        self.words: Final[list[str]] = []  # keywords and typedef name, in the order written
        self.tag: TagDecl | None = None
        self.tag_loc = loc  # of its name
        self.tag_attributes: tuple[Attribute, ...] = ()  # those that `tag` has so far
        self.defines_tag = False  # the body of `tag` stands here
        self.alignments: tuple[Expr | TypeName, ...] = ()  # the operands of `_Alignas`


class TypeName(Node):
    """A type as written in a cast, `sizeof` or the like."""

    def __init__(self, specifiers: Specifiers, type: Type) -> None:
        self.loc = specifiers.loc
        self.specifiers: Final = specifiers
        self.type: Final = type

    def children(self) -> list[Node]:
        return present(self.specifiers.tag) if self.specifiers.defines_tag else []


class Declaration(Stmt):
    """Specifiers and their declarators, or a function definition: in a file, block or record."""

    def __init__(self, specifiers: Specifiers, decls: list[Decl]) -> None:
        self.loc = specifiers.loc
        self.specifiers: Final = specifiers
        self.decls: Final = decls

    def children(self) -> list[Node]:
        specifiers = self.specifiers
        shown = specifiers.tag if specifiers.defines_tag or not self.decls else None
        return [*present(shown), *self.decls]


class StaticAssert(Stmt):
    def __init__(self, loc: int, condition: Expr, message: Expr | None) -> None:
        self.loc = loc
        self.condition: Final = condition
        self.message: Final = message

    def children(self) -> list[Node]:
        return present(self.condition, self.message)


class TypedefDecl(Decl):
    """`type` is what the name stands for, and `named_type` the sugar that uses of it have."""

    def __init__(self, loc: int, name: str, type: Type) -> None:
        super().__init__(loc, name, type)
        self._named_type: TypedefType | None = None

    @property
    def named_type(self) -> TypedefType:
        if self._named_type is None:
            self._named_type = TypedefType(self, self.requested_alignment)
        return self._named_type


class Tally:
    def __init__(self) -> None:
        self.count = 0


# Counts what was folded, or not, on facts that a later declaration may change. The header cache
# puts off no declaration during which it grows. Threads share it, which can only cost time.
PROVISIONAL_ANSWERS: Final = Tally()


class Entity:
    """What all declarations of one variable or function share."""

    def __init__(self, decl: ValueDecl, linkage: str) -> None:
        self.first: Final = decl
        self.latest = decl  # has the composite type and all attributes
        self.definition: ValueDecl | None = None  # or the last tentative one
        self.linkage: Final = linkage  # external, internal, or empty for none
        self.referenced = False
        # C99: a definition that every declaration calls `inline` and none `extern` gives no symbol.
        self.inline_only = False

    def is_weak_so_far(self) -> bool:
        """A later declaration or pragma may turn a no into a yes, so each no is counted."""
        if self.linkage != "external":
            return False
        is_weak = self.latest.has("weak")
        if not is_weak:
            PROVISIONAL_ANSWERS.count += 1
        return is_weak


class ValueDecl(Decl):
    """One declaration of a variable, parameter or function."""

    def __init__(
        self, loc: int, name: str, type: Type, specifiers: Specifiers, linkage: str
    ) -> None:
        super().__init__(loc, name, type)
        self.specifiers: Final = specifiers
        self.written_type: Final = type  # before decay, completion or merging
        self.at_file_scope = False
        self.previous: ValueDecl | None = None
        self.entity = Entity(self, linkage)
        self.asm_label = ""
        self.warnings: WarningState | None = None  # for diagnostics that come after parsing

    @property
    def symbol_name(self) -> str:
        return self.entity.latest.asm_label or self.name

    @property
    def is_global_register(self) -> bool:
        """As in `register long sp asm("rsp")`, which the kernel's headers declare."""
        return self.at_file_scope and self.specifiers.storage == "register" and self.asm_label != ""


class VarDecl(ValueDecl):
    def __init__(
        self, loc: int, name: str, type: Type, specifiers: Specifiers, linkage: str = ""
    ) -> None:
        super().__init__(loc, name, type, specifiers, linkage)
        self.is_parameter = False
        self.has_static_storage = False
        self.initializer: Expr | None = None  # converted to `type`
        self.function: FunctionDecl | None = None  # where a local is declared

    def children(self) -> list[Node]:
        return present(self.initializer)


class FunctionDecl(ValueDecl):
    def __init__(
        self, loc: int, name: str, type: Type, specifiers: Specifiers, linkage: str
    ) -> None:
        super().__init__(loc, name, type, specifiers, linkage)
        self.parameters: list[VarDecl] = []
        self.body: Block | None = None
        self.is_inline = False  # on this or an earlier declaration
        self.is_implicit = False  # declared by being called
        self.overloads: tuple[FunctionDecl, ...] = ()  # all that have this name, if any is marked
        self.old_style: list[Declaration] | None = None  # a K&R definition's parameter list

    @property
    def signature(self) -> FunctionType:
        proper = self.type.proper
        assert isinstance(proper, FunctionType)
        return proper

    def children(self) -> list[Node]:
        return [*self.parameters, *present(self.body)]


class FieldDecl(Decl):
    """A member. One with no name is an unnamed bit-field or an anonymous struct or union."""

    def __init__(self, loc: int, name: str, type: Type, parent: RecordDecl, index: int) -> None:
        super().__init__(loc, name, type)
        self.parent: Final = parent
        self.index: Final = index  # in `parent.fields`
        self.width: Expr | None = None
        self.bit_width = -1  # negative unless it is a bit-field
        self.bit_offset = 0  # in memory order, from the start of the parent

    @property
    def is_bit_field(self) -> bool:
        return self.bit_width >= 0

    def children(self) -> list[Node]:
        return present(self.width)


class TagDecl(Decl):
    """A struct, union or enum. All declarations of one tag share one of these."""

    def __init__(self, loc: int, keyword: str, name: str) -> None:
        super().__init__(loc, name, ERROR)
        self.keyword: Final = keyword
        self.is_defined = False
        self.being_defined = False
        self.function: FunctionDecl | None = None  # where a local type is declared
        self.enclosing: RecordDecl | None = None  # the record in whose body it is defined
        self.typedef_name = ""  # of the first typedef that names a tag with no name

    def describe(self) -> str:
        return self.type.describe()


class RecordBody:
    def __init__(self) -> None:
        self.members: Final[list[Stmt]] = []  # as written
        self.fields: Final[list[FieldDecl]] = []
        # Members of anonymous records too; their own `parent` tells them apart.
        self.by_name: Final[dict[str, FieldDecl]] = {}
        self.size = 0
        self.alignment = 1
        self.max_field_alignment = 0  # from `#pragma pack`
        self.has_flexible_array = False
        self.has_const_member = False
        self.depth = 1  # of the records and arrays inside it
        self.nested: tuple[RecordDecl, ...] = ()  # defined or first named between the braces
        self.warnings: WarningState | None = None  # for diagnostics that come after parsing


class RecordDecl(TagDecl):
    """A header's record is read when `body` or `attributes` is first asked for.

    Until then only `name`, `keyword`, `type` and `is_defined` are known.
    """

    def __init__(self, loc: int, keyword: str, name: str) -> None:
        super().__init__(loc, keyword, name)
        self.type = RecordType(self)
        self.is_union: Final = keyword == "union"
        self.loader: Callable[[RecordDecl], None] | None = None
        self.own_body: RecordBody | None = None

    def load(self) -> None:
        loader = self.loader
        if loader is not None:
            self.loader = None
            loader(self)

    @property
    def body(self) -> RecordBody:
        self.load()
        assert self.own_body is not None
        return self.own_body

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        self.load()
        return self.own_attributes

    @property
    def is_relocatable(self) -> bool:
        return self.has("preserve_access_index")

    def member_path(self, name: str) -> list[FieldDecl]:
        """The anonymous members that lead to the named one, then itself; empty if it is absent."""
        path: list[FieldDecl] = []
        record = self
        member = self.body.by_name.get(name)
        while member is not None and member.parent is not record:
            for field in record.body.fields:
                inner = field.type.proper
                if field.name or not isinstance(inner, RecordType):
                    continue
                if name in inner.decl.body.by_name:
                    path.append(field)
                    record = inner.decl
                    break
        return [*path, member] if member is not None else []

    def children(self) -> list[Node]:
        return list(self.body.members) if self.is_defined else []


class EnumDecl(TagDecl):
    def __init__(self, loc: int, name: str) -> None:
        super().__init__(loc, "enum", name)
        self.type = EnumType(self)
        self.enumerators: Final[list[EnumeratorDecl]] = []
        self.fixed_type: Type | None = None
        self.integer_type: IntType | None = None  # None until it is complete
        self.in_relocatable_region = False  # a pragma was making the records around it relocatable

    def children(self) -> list[Node]:
        return list(self.enumerators)


class EnumeratorDecl(Decl):
    def __init__(
        self, loc: int, name: str, type: Type, parent: EnumDecl, value: int, written: Expr | None
    ) -> None:
        super().__init__(loc, name, type)
        self.parent: Final = parent
        self.value = value
        self.written: Final = written

    def children(self) -> list[Node]:
        return present(self.written)


class LabelDecl(Decl):
    def __init__(self, loc: int, name: str) -> None:
        super().__init__(loc, name, VOID)
        self.is_defined = False
        self.address_taken = False


class TranslationUnit(Node):
    """`items` leaves out a cached header's declarations that give no code or data by themselves."""

    def __init__(self, loc: int) -> None:
        self.loc = loc
        self.items: Final[list[Stmt]] = []
        self.kept_types: Final[list[Type]] = []  # from `--keep-type` and `contains:` tags
        # By the text of a `contains:` or `exception_callback:` tag, what its name stands for.
        self.named_by_tags: Final[dict[str, Decl | None]] = {}
        self.has_btf_tags = False

    @property
    def symbols(self) -> list[ValueDecl]:
        """Each declaration of a variable or a function among the items."""
        declarations = [item for item in self.items if isinstance(item, Declaration)]
        return [decl for item in declarations for decl in item.decls if isinstance(decl, ValueDecl)]

    def children(self) -> list[Node]:
        return list(self.items)
