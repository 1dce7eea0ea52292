"""Runs the examples in README.md and docs/. docs/testing.md describes how they are written."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.tools import ROOT

import cfront

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .*-->\n)?```(\w*)\n((?s:.*?))^```$", re.M)
FILE_NAME = re.compile(r"(?://|/\*|#) ([\w./-]+\.(?:[ch]|txt|build)|Makefile)(?: \*/)?$", re.M)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
MATCHING = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
NOT_FOUND = 127  # from the shell, for a program that is not installed
TOOLS = ("cmake", "meson", "ninja", "bpf2go", "ccache", "clangd-22")  # often hidden in a pipe
HOST_BTF = "/sys/kernel/btf/vmlinux"


def examples(text):
    """The line, language and text of each block that is run or saved."""
    return [
        (text.count("\n", 0, block.start(3)), block[2], block[3])
        for block in BLOCK.finditer(text)
        if not block[1] and (block[2] in RUNNERS or FILE_NAME.match(block[3]))
    ]


def run_python(text, where, line, names):
    exec(compile("\n" * line + text, where, "exec"), names)


def run_session(text, where, line, names):
    test = doctest.DocTestParser().get_doctest(text, names, where, where, line)
    report = []
    doctest.DocTestRunner(optionflags=MATCHING).run(test, out=report.append, clear_globs=False)
    assert not report, "".join(report)
    names.update(test.globs)


def run_commands(text, where, line, names):
    for command, shown in COMMAND.findall(text):
        done = subprocess.run(
            command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        if done.returncode == NOT_FOUND:
            pytest.skip(done.stdout)
        agrees = doctest.OutputChecker().check_output(shown, done.stdout, MATCHING)
        # Only a command that is shown with its complaint may fail.
        may_fail = done.returncode == 1 and shown.strip() not in ("", "...")
        problem = f"{where}:{line}: `{command}` gave {done.returncode} and printed\n{done.stdout}"
        assert agrees and (done.returncode == 0 or may_fail), problem


RUNNERS = {"python": run_python, "pycon": run_session, "console": run_commands}


def run_page(text, where):
    names = {"__name__": "example"}
    for line, language, body in examples(text):
        body = body.replace(HOST_BTF, "./vmlinux")
        if saved := FILE_NAME.match(body):
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(body, encoding="utf-8")
        else:
            RUNNERS[language](body, where, line, names)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder, with the cfront under test on PATH."""
    command = tmp_path / "bin/cfront"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m cfront "$@"\n')
    command.chmod(0o755)
    monkeypatch.setenv(
        "PATH", f"{command.parent}:{Path(sys.executable).parent}", prepend=os.pathsep
    )
    monkeypatch.setenv("PYTHONPATH", str(Path(cfront.__file__).parents[1]))
    shutil.copytree(ROOT / "samples", tmp_path / "work/samples")
    monkeypatch.chdir(tmp_path / "work")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_page(page, request):
    text = page.read_text("utf-8")
    used = "".join(body for _, _, body in examples(text))
    if "vmlinux" in used:
        shutil.copy(request.getfixturevalue("kernel_btf"), "vmlinux")
    if "vmlinux.h" in used or "exec_trace" in used:
        shutil.copy(request.getfixturevalue("vmlinux_dir") / "vmlinux.h", ".")
    if missing := [name for name in TOOLS if name in used and not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)}")
    run_page(text, str(page))


@pytest.mark.parametrize(
    "block",
    ["python\nassert 1 == 2", "pycon\n>>> 1\n2", "console\n$ echo 1\n2", "console\n$ false"],
)
def test_a_wrong_example_fails_unless_it_is_exempt(block):
    with pytest.raises(AssertionError):
        run_page(f"```{block}\n```\n", "page.md")
    run_page(f"<!-- not run: it is wrong -->\n```{block}\n```\n", "page.md")


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text("utf-8")))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
