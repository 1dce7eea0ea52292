"""Puts the start of the heap in huge pages, in a process that cfront owns and that does one job.

A compile touches most of its memory once, so faults on small pages would take a sixth of its time.
This needs Linux with glibc, and does nothing elsewhere.
"""

import os
import sys

try:
    from cfront.backend.c_calls import Library, c_size_t, c_void_p

    _IS_POSSIBLE = sys.platform == "linux" and bool(os.confstr("CS_GNU_LIBC_VERSION"))
except (ImportError, OSError, ValueError):  # Python has no ctypes, or the C library is another
    _IS_POSSIBLE = False

_HUGE_PAGE = 2 << 20
_LARGEST_SMALL_PAGE = 64 << 10
_RESERVED = 64 << 20  # only addresses, until they are used
_ALWAYS_USED = 4 << 20

# From <malloc.h> and <sys/mman.h>.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX = -1, -3, -4
_USUAL_MMAP_MAX = 65536
_MADV_HUGEPAGE, _MADV_POPULATE_WRITE = 14, 23

_usual_arenas: list[object] = []


def use_huge_pages() -> None:
    """Call it after forking: a huge page that two processes share falls apart on a write."""
    if not _IS_POSSIBLE:
        return
    call = Library(None).call
    call("mallopt", _M_TRIM_THRESHOLD, 2 * _RESERVED)
    call("mallopt", _M_MMAP_THRESHOLD, 2 * _HUGE_PAGE)
    call("mallopt", _M_MMAP_MAX, 0)
    block = call("malloc", c_size_t(_RESERVED))
    call("mallopt", _M_MMAP_MAX, _USUAL_MMAP_MAX)
    if block.value is None:
        return
    gap = _HUGE_PAGE - block.value % _HUGE_PAGE
    start = c_void_p(block.value + gap)
    call("madvise", start, c_size_t(_RESERVED - _HUGE_PAGE), _MADV_HUGEPAGE)
    # Where huge pages are turned off, this is still quicker than a fault for each page.
    call("madvise", start, c_size_t(_ALWAYS_USED), _MADV_POPULATE_WRITE)
    call("realloc", block, c_size_t(gap))  # the gap stays taken, and malloc goes on after it
    _take_arenas_from_malloc()


def restore_arenas() -> None:
    """For a process that turns out to have many jobs, and would fill its heap with holes."""
    if _usual_arenas:
        Library(None).call("PyObject_SetArenaAllocator", _usual_arenas.pop())


def _take_arenas_from_malloc() -> None:
    """Python keeps small objects in arenas, which it would map one by one.

    It gets one from `allocate(context, size)`, which `memalign(alignment, size)` fits. It still
    frees one by unmapping it, and malloc never looks inside a block that it has given out.
    """
    library, allocator = Library(None), c_void_p * 3  # context, allocate, free
    usual = allocator()
    try:
        library.call("PyObject_GetArenaAllocator", usual)
    except AttributeError:
        return  # this Python exports no C interface
    if usual[0] is None:  # else they are ours already, or not Python's own
        memalign = c_void_p.from_buffer_copy(library.function("memalign"))
        library.call(
            "PyObject_SetArenaAllocator", allocator(_LARGEST_SMALL_PAGE, memalign, usual[2])
        )
        _usual_arenas.append(usual)
