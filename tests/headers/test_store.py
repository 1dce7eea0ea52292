"""The cache folder is private, bounded, safe to share, and only ever costs time."""

import errno
import os
import random
import stat
import subprocess
import sys

import pytest

from cfront.headers import store
from cfront.headers.store import Store

SOURCE = '#include "a.h"\nint v = sizeof(struct a_7) + VALUE;'


@pytest.fixture
def expected(project):
    project.header("a.h", "#define VALUE 3\n")
    result = project.compile(SOURCE, "--no-cache")
    assert b"global i32 19" in result[1]
    assert not project.cache.exists()
    return result


def test_it_is_private(project, expected):
    project.compile(SOURCE)
    paths = [project.cache, *project.cache.rglob("*")]
    assert len(paths) == 4
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in paths)


def test_it_defaults_to_the_users_cache_folder(project, expected, monkeypatch):
    monkeypatch.delenv("CFRONT_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.cache))
    project.compile(SOURCE)
    assert [path.relative_to(project.cache).parts[0] for path in project.entries()] == ["cfront"]


def test_another_users_entry_is_not_read(project, monkeypatch):
    Store().write("key", "name", [b"data", b""])
    assert Store().read("key", "name") == [b"data", b""]
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert Store().read("key", "name") is None


def test_damage_is_repaired(project, expected):
    project.compile(SOURCE)
    (entry,) = project.entries()
    whole = entry.read_bytes()
    generator = random.Random(1)
    for _ in range(40):
        start = generator.randrange(len(whole))
        end = start + generator.choice([1, 50, len(whole)])
        damaged = whole[:start] + generator.randbytes(generator.choice([0, 2, 50])) + whole[end:]
        entry.write_bytes(damaged)
        assert project.compile(SOURCE) == expected
        assert Store().read(entry.parent.name, entry.name) is not None


def test_a_folder_that_cannot_be_made(project, expected):
    project.cache.write_text("a file is in the way")
    assert project.compile(SOURCE) == expected


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk(project, expected, monkeypatch, number):
    def refuse(*arguments):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "replace" if number == errno.ENOSPC else "open", refuse)
    assert project.compile(SOURCE) == expected
    assert project.entries() == []


def test_the_entries_used_longest_ago_go_first(project):
    cache = Store()
    for age, key in enumerate(["new", "old", "oldest but used"]):
        cache.write(key, "entry", [bytes(1000)])
        os.utime(project.cache / "headers" / key / "entry", (0, 1_000_000 - age))
    cache.read("oldest but used", "entry")
    cache.trim(2500)
    assert [path.parent.name for path in project.entries()] == ["new", "oldest but used"]


def test_writing_keeps_the_total_within_bounds(project):
    cache = Store()
    cache.write("old", "entry", [])
    os.truncate(project.entries()[0], store.LARGEST_TOTAL)
    os.utime(project.entries()[0], (0, 0))
    cache.write("new", "entry", [bytes(1 << 20)])
    assert [path.parent.name for path in project.entries()] == ["new"]


def test_parallel_builds_share_it(project, expected):
    command = [sys.executable, "-m", "cfront", "-S", "-emit-llvm", "main.c", "-o", "-"]
    builds = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [build.communicate()[0] for build in builds] == [expected[1]] * 4
    assert len(project.entries()) == 1
