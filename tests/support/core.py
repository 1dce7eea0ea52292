"""Pieces of the C programs that the CO-RE tests run."""

import cfront

RELOCATABLE = "__attribute__((preserve_access_index))"


def SEC(name):
    return f'__attribute__((section("{name}"), used))'


def packet_program(name, pointer, body, size=48):
    """A tc program in which `pointer`, a declaration, points at `size` bytes after byte 16."""
    return f"""
    {SEC("tc")} int {name}(unsigned *context) {{
      char *data = (char *)(long)context[19] + 16;
      if (data + {size} > (char *)(long)context[20]) return -1;
      {pointer} = (void *)data;
      {body}
    }}"""


def target_btf(*types):
    """An object whose BTF stands in for a kernel's."""
    source = "".join(f"{type} variable{number};" for number, type in enumerate(types))
    return cfront.compile(source).object
