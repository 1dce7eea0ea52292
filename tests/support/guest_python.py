"""Runs Python inside a guest, where `cfront.load` meets a real libbpf and kernel."""

from cfront.runtime.guest import agent, files


def run_in_guest(guest, script, *arguments, modules=("cfront.runtime.loaded",)):
    """The script's output. It can import the `modules`, and all that they import at once."""
    needed = files.python_with("cfront.api.preload", *modules)
    guest._send({path: each for path, each in needed.items() if path not in guest._machine.paths})
    setup = f"import os; os.environ['CFRONT_LIBBPF'] = {agent.LIBBPF!r}\n"
    return guest.run(files.PYTHON, "-S", "-c", setup + script, *arguments).stdout.decode()
