"""Spares a compile the imports that give it next to nothing, and would take a fifth of its time.

The command, which owns its process, puts stand-ins for them in `sys.modules`.
"""

import _frozen_importlib
import _frozen_importlib_external
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import GenericAlias, ModuleType
else:
    GenericAlias, ModuleType = type(list[int]), type(sys)

# Their `__init__.py` holds only a docstring. Each comes after its parent.
PACKAGES = """analysis analysis.kernel analysis.relocations api ast backend backend.asm
    backend.writer basic bpf btf codegen codegen.debug codegen.relocations headers ir lex parser
    sema sema.expr sema.warnings verifier""".split()

# Compiled modules have no frames, so the import system's is the nearest.
_OWN_CALLERS = ("cfront", "importlib._bootstrap", "_frozen_importlib")


class _Hint:
    """Any annotation. Subscripting it gives an alias that the real `get_args` can also read."""

    def __class_getitem__(cls, arguments: object) -> object:
        flat: list[object] = []
        for each in arguments if isinstance(arguments, tuple) else [arguments]:
            flat += _get_args(each) if getattr(each, "__origin__", None) is cls else [each]
        return GenericAlias(cls, tuple(flat))


def _get_args(hint: object) -> tuple[object, ...]:
    return getattr(hint, "__args__", ())


def _assert_never(value: object) -> None:
    raise AssertionError(f"Expected code to be unreachable, but got: {value!r}")


# cfront's modules import these for mypy's sake alone.
_TYPING: dict[str, object] = {
    **dict.fromkeys(("Any", "BinaryIO", "Final", "Literal", "NoReturn", "TextIO"), _Hint),
    "TYPE_CHECKING": False,
    "TypeVar": lambda *names, **bounds: _Hint,
    "assert_never": _assert_never,
    "get_args": _get_args,
}


class _Spec(_frozen_importlib.ModuleSpec):
    _initializing = False  # every import of a loaded module asks, and is slow if it is missing


# mypyc's runtime asks for these, which the interpreter has loaded already.
_MACHINERY: dict[str, object] = {
    "ModuleSpec": _Spec,
    "ExtensionFileLoader": _frozen_importlib_external.ExtensionFileLoader,
}


def install() -> None:
    _stand_in(["typing"], lambda: _TYPING)
    _stand_in(["importlib", "importlib.machinery"], lambda: _MACHINERY)
    _stand_in(["math"], lambda: {})  # few programs have a floating constant
    _stand_in(["bisect"], lambda: vars(__import__("_bisect")))
    _stand_in(["operator"], lambda: vars(__import__("_operator")))
    _stand_in(["struct"], lambda: vars(__import__("_struct")))
    root = os.path.dirname(os.path.dirname(__file__))
    for name in PACKAGES:
        _stand_in_for_package(f"cfront.{name}", os.path.join(root, *name.split(".")))


class OnlyOwnImports:
    """While cfront imports nothing but itself, `typing` need not look at who is asking."""

    def __enter__(self) -> None:
        if _is_stand_in("typing"):
            vars(sys.modules["typing"]).update(_TYPING)

    def __exit__(self, *problem: object) -> None:
        if _is_stand_in("typing"):
            for name in _TYPING:
                del vars(sys.modules["typing"])[name]


def _is_stand_in(module: str) -> bool:
    return module in sys.modules and isinstance(sys.modules[module].__spec__, _Spec)


def _stand_in(path: list[str], known: "Callable[[], dict[str, object]]") -> None:
    """`path` is a module after its packages.

    Any other name than those known, or any use from outside cfront, loads the real ones in their
    place.
    """

    def add(module: str) -> None:
        def attribute(name: str) -> object:
            if name == "__path__" and module == path[-1]:  # `from` asks whether it is a package
                raise AttributeError(name)
            if _is_stand_in(module):
                caller = sys._getframe(1).f_globals.get("__name__", "")
                if caller.startswith(_OWN_CALLERS) and name in known():
                    return known()[name]
                for each in path:
                    del sys.modules[each]
            __import__(path[-1])
            vars(stand_in).update(vars(sys.modules[module]))  # for those who hold it
            return getattr(sys.modules[module], name)

        stand_in = sys.modules[module] = ModuleType(module)
        vars(stand_in).update(__getattr__=attribute, __spec__=_Spec(module, None))

    if path[0] not in sys.modules:
        for module in path:
            add(module)


def _stand_in_for_package(name: str, folder: str) -> None:
    if name not in sys.modules:
        spec = _Spec(name, None)
        spec.submodule_search_locations = [folder]
        package = sys.modules[name] = ModuleType(name)
        vars(package).update(__spec__=spec, __path__=[folder], __package__=name)
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, package)
