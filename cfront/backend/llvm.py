"""LLVM, through the C interface of llvmlite's library. Only a worker imports this module.

`llvmlite.binding` takes several times as long to import as the library takes to load, so the few
functions that are needed are called directly. Nothing is freed: the process ends with the job.
"""

from __future__ import annotations

import os
from _ctypes import Array, byref

import llvmlite.utils

from cfront.backend.c_calls import Library, c_char_p, c_size_t, c_void_p, string_at
from cfront.backend.protocol import SUCCEEDED, Job, Reply
from cfront.verifier.options import NO_HOISTING, RULE_FAULT
from cfront.verifier.rules import repair

# As clang reads `-O`. Functions carry `optsize` themselves. Any other level is the highest.
_SPEED_LEVELS = {"0": 0, "1": 1, "g": 1, "2": 2, "s": 2, "z": 2}
_HIGHEST_LEVEL = 3
_ALWAYS = b"alwaysinline"
_LINKAGES = {"": 0, "available_externally": 1, "internal": 8}  # as LLVM's C interface has them

# A target's entry in LLVM's registry is longer than this, and has its assembly parser in here.
_TargetEntry = c_size_t * 20


class LlvmError(Exception):
    """LLVM has turned down a request without ending the process."""


class Llvm:
    def __init__(self) -> None:
        folder = os.path.join(os.path.dirname(llvmlite.__file__), "binding")
        self._library = Library(os.path.join(folder, llvmlite.utils.get_library_name()))
        for part in ("TargetInfos", "Targets", "TargetMCs", "AsmPrinters"):
            self._call("InitializeAll" + part)
        self._lend_assembly_parser()
        # Else the IR parser verifies as well, and drops debug information that it finds broken.
        self._set_option("-disable-auto-upgrade-debug-info")

    def compile(self, job: Job) -> Reply:
        for argument in job.arguments:
            self._set_option(argument)
        module = self._checked("ParseAssembly", self._call("ContextCreate"), job.ir)
        self._checked("VerifyModule", module)
        machine = self._target_machine(job)
        if job.optimize:
            self._optimize(module, machine, job)
        if job.sequences:
            self._inline(module, machine, job.sequences)
        if job.linkages:
            self._relink(module, machine, job.linkages)
        is_read = job.repair or job.watched
        text = self._text("PrintModuleToString", module).decode("latin-1") if is_read else ""
        changes = {}
        if job.watched:
            from cfront.backend import static_uses

            changes = static_uses.changes(text, job.watched)
        if job.repair:
            try:
                module = self._repaired(module, text, job)
            except Exception as error:
                import traceback

                raise RuntimeError(f"{RULE_FAULT}\n{traceback.format_exc()}") from error
        survivors = tuple(self._variables(module)) if job.lists_survivors else ()
        return Reply(SUCCEEDED, self._output(module, machine, job), "", survivors, changes)

    def _output(self, module: c_void_p, machine: c_void_p, job: Job) -> bytes:
        if job.output == "ir":
            self._call("SetModuleName", module, self._call("GetModuleSourceFileName", module))
            return self._text("PrintModuleToString", module)
        if job.output == "bitcode":
            start, length = c_void_p(), c_size_t()
            self._call("WriteBitcodeToString", module, byref(start), byref(length))
            return string_at(start, length.value)
        is_object = job.output == "object"
        self._call("SetTargetMachineAsmVerbosity", machine, not is_object)
        buffer = self._checked("TargetMachineEmitToMemory", machine, module, is_object)
        size = self._call("GetBufferSize", buffer).value or 0
        return string_at(self._call("GetBufferStart", buffer), size)

    def _relink(self, module: c_void_p, machine: c_void_p, linkages: dict[str, str]) -> None:
        """Also drops what the new linkages leave unused."""
        variables = self._variables(module)
        for name, linkage in linkages.items():
            encoded = name.encode(errors="surrogateescape")
            found = variables.get(name) or self._call("GetNamedFunction", module, encoded)
            if found:
                self._call("SetLinkage", found, _LINKAGES[linkage])
        self._run_pass("GlobalDCE", module, machine)

    def _inline(self, module: c_void_p, machine: c_void_p, names: tuple[str, ...]) -> None:
        always = self._call("GetEnumAttributeKindForName", _ALWAYS, c_size_t(len(_ALWAYS)))
        for name in names:
            if function := self._call("GetNamedFunction", module, name.encode()):
                self._call("AddFunctionAttr", function, always)
        self._run_pass("AlwaysInliner", module, machine)
        self._run_pass("SROA", module, machine)

    def _run_pass(self, name: str, module: c_void_p, machine: c_void_p) -> None:
        passes = self._call("CreateNewModulePassManager")
        self._call(f"module_Add{name}Pass", passes)
        builder = self._call(
            "CreatePassBuilder", machine, self._call("CreatePipelineTuningOptions")
        )
        self._call("RunNewModulePassManager", passes, module, builder)

    def _variables(self, module: c_void_p) -> dict[str, c_void_p]:
        """By name. LLVM's own look-up passes over the static ones."""
        variables = {}
        remaining = self._call("ModuleGlobalsIter", module)
        while variable := self._call("GlobalsIterNext", remaining):
            name = string_at(self._call("GetValueName", variable))
            variables[name.decode(errors="surrogateescape")] = variable
        return variables

    def _repaired(self, module: c_void_p, optimized: str, job: Job) -> c_void_p:
        text, may_hoist = repair(optimized, job.cpu)
        # A function that parts share must come out the same in each.
        if not may_hoist or "internal" in job.linkages.values():
            self._set_option(NO_HOISTING)
        if text is not None:
            module = self._checked(
                "ParseAssembly", self._call("ContextCreate"), text.encode("latin-1")
            )
            self._checked("VerifyModule", module)
        return module

    def _lend_assembly_parser(self) -> None:
        """Lets BPF code hold inline assembly that has only labels and directives.

        LLVM's common parser handles those, but will not start unless the target has registered a
        parser for instructions, and llvmlite exposes only the host's. Registering that one shows
        which word of a target's entry holds it; the BPF targets get the same word. It never sees
        an instruction, since `cfront.backend.asm` has turned them all into data.
        """
        host = self._entry(self._text("GetProcessTriple"))
        before = list(host)
        self._call("InitializeNativeAsmParser")
        changed = [index for index, word in enumerate(host) if word != before[index]]
        if len(changed) != 1:
            raise LlvmError("this build of llvmlite has an unknown target registry")
        for triple in (b"bpfel", b"bpfeb"):
            self._entry(triple)[changed[0]] = host[changed[0]]

    def _entry(self, triple: bytes) -> Array[c_size_t]:
        return _TargetEntry.from_address(self._checked("GetTargetFromTriple", triple).value or 0)

    def _target_machine(self, job: Job) -> c_void_p:
        triple = job.triple.encode()
        target = self._checked("GetTargetFromTriple", triple)
        level = _SPEED_LEVELS.get(job.level, _HIGHEST_LEVEL)
        if job.always_picks_instructions:
            level = max(level, 1)
        relocation = b"static" if triple.startswith(b"bpf") else b"pic"
        features, code_model, show_instructions, jit, abi = b"", b"default", False, False, b""
        return self._call(
            "CreateTargetMachine", target, triple, job.cpu.encode(), features, level, relocation,
            code_model, show_instructions, jit, abi,
        )  # fmt: skip

    def _optimize(self, module: c_void_p, machine: c_void_p, job: Job) -> None:
        speed = _SPEED_LEVELS.get(job.level, _HIGHEST_LEVEL)
        tuning = self._call("CreatePipelineTuningOptions")
        self._call("PTOSetLoopUnrolling", tuning, speed > 1 and job.unroll)
        self._call("PTOSetLoopInterleaving", tuning, speed > 1 and job.unroll)
        self._call("PTOSetLoopVectorization", tuning, speed > 1 and job.level != "z")
        self._call("PTOSetSLPVectorization", tuning, speed > 1)
        builder = self._call("CreatePassBuilder", machine, tuning)
        passes = self._call("buildPerModuleDefaultPipeline", builder, speed)
        self._call("RunNewModulePassManager", passes, module, builder)

    def _set_option(self, option: str) -> None:
        self._call("SetCommandLine", b"cfront", os.fsencode(option))

    def _call(self, name: str, *arguments: object) -> c_void_p:
        return self._library.call("LLVMPY_" + name, *arguments)

    def _text(self, name: str, *arguments: object) -> bytes:
        """Calls a function that gives a string through its last parameter."""
        text = c_char_p()
        self._call(name, *arguments, byref(text))
        return text.value or b""

    def _checked(self, name: str, *arguments: object) -> c_void_p:
        """Calls a function that gives an error message through its last parameter."""
        message = c_char_p()
        result = self._call(name, *arguments, byref(message))
        if message.value:
            raise LlvmError(message.value.decode(errors="replace"))
        return result
