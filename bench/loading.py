"""Which programs of an object a kernel accepts, and how many steps its verifier takes."""

import json
import sys
from pathlib import Path

from object_facts import ObjectFacts

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.kernel import UNPACKED_KERNEL, Kernel, find_image, missing_parts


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

    def steps(self, facts: ObjectFacts) -> dict[str, int]:
        """By accepted program. One with no attach target must not hide the others."""
        results = [self._guest.load(facts.data, measure=True)]
        if not results[0].loaded and "prog '" in results[0].log and len(facts.programs) > 1:
            results = [self._guest.load(facts.data, only=n, measure=True) for n in facts.programs]
        return {name: cost.steps for result in results for name, cost in result.costs.items()}

    def kept_steps(self, facts: ObjectFacts, path: Path) -> dict[str, int]:
        """The same, kept in a file beside the object at `path`."""
        kept = path.with_suffix(f".{self.version}.json")
        if not kept.exists():
            kept.write_text(json.dumps(self.steps(facts)))
        return json.loads(kept.read_text())

    def refusal(self, facts: ObjectFacts, program: str) -> list[str]:
        return self._guest.load(facts.data, only=program).log.splitlines()[-12:]
