"""Importing this loads the compiled modules, while Python holds other threads back.

mypyc 2.2 takes no lock when one compiled module imports another. A second thread could call into a
module that is half set up, which ends the process.
"""

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

_ONLY_IN_OWN_PROCESSES = ("cli", "verifier")


def _load(package: str, folder: str) -> None:
    for entry in sorted(os.listdir(folder)):
        path, module = os.path.join(folder, entry), f"{package}.{entry.partition('.')[0]}"
        if entry.startswith("_") or entry in _ONLY_IN_OWN_PROCESSES or entry.endswith(".py"):
            continue
        if entry.endswith(EXTENSION_SUFFIXES[0]):
            if module not in sys.modules:
                __import__(module)
        elif os.path.isfile(os.path.join(path, "__init__.py")):
            _load(module, path)


_ROOT = os.path.dirname(os.path.dirname(__file__))
if os.path.isdir(_ROOT):  # an archive holds no compiled module
    _load("cfront", _ROOT)
