"""Which programs of an object a kernel accepts, and what each costs its verifier."""

import json
import sys
from dataclasses import astuple
from pathlib import Path

from object_facts import ObjectFacts

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.kernel import UNPACKED_KERNEL, Cost, Kernel, find_image, missing_parts


class Verifier:
    """A guest with one of the tests' kernels; use it in a `with` statement."""

    def __init__(self, version: str) -> None:
        if missing := missing_parts():
            sys.exit(f"--load needs {', '.join(missing)}; see CONTRIBUTING.md")
        if (image := find_image(version)) is None:
            sys.exit(f"there is no {UNPACKED_KERNEL}/boot/vmlinuz-{version}.*")
        self.version = version
        self._guest = Kernel(image)

    def __enter__(self) -> "Verifier":
        return self

    def __exit__(self, *exception: object) -> None:
        self._guest.__exit__(*exception)

    def costs(self, facts: ObjectFacts) -> dict[str, Cost]:
        """By accepted program. One with no attach target must not hide the others."""
        results = [self._guest.load(facts.data, measure=True)]
        if not results[0].loaded and "prog '" in results[0].log and len(facts.programs) > 1:
            results = [self._guest.load(facts.data, only=n, measure=True) for n in facts.programs]
        return {name: cost for result in results for name, cost in result.costs.items()}

    def kept_costs(self, facts: ObjectFacts, path: Path) -> dict[str, Cost]:
        """The same, kept in a file beside the object at `path`."""
        kept = path.with_suffix(f".{self.version}.json")
        if not kept.exists():
            kept.write_text(json.dumps(self.costs(facts), default=astuple))
        return {name: Cost(*cost) for name, cost in json.loads(kept.read_text()).items()}

    def refusal(self, facts: ObjectFacts, program: str) -> list[str]:
        return self._guest.load(facts.data, only=program).log.splitlines()[-12:]
