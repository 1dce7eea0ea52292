"""Time the draining of a full ring buffer by cfront and by a C consumer, inside a guest."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import run

import cfront

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.guest_python import run_in_guest

RECORDS = 200_000
PRODUCER = """
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct event { __u32 number, pid; __u64 time; char name[16]; };
struct { __uint(type, BPF_MAP_TYPE_RINGBUF); __uint(max_entries, 8 << 20); } ring SEC(".maps");
struct event next = {.name = "producer"};

SEC("xdp") int produce(void *context) {
  bpf_ringbuf_output(&ring, &next, sizeof next, 0);
  next.number++;
  return XDP_PASS;
}
"""
# It runs inside the guest, and also here.
CONSUMER = """
import time

def consume(bpf, count):
    bpf.programs["produce"].run(repeat=count)
    start, in_order = time.perf_counter(), 0
    for event in bpf.maps["ring"].records("struct event", timeout=0):
        in_order += event.number == in_order
    return f"{in_order} {time.perf_counter() - start}"
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", help="a vmlinuz")
    parser.add_argument("--kvm", action="store_true")
    parser.add_argument("--repeats", type=int, default=3, help="the best is shown")
    options = parser.parse_args()
    elf = cfront.compile(PRODUCER).object
    with cfront.Guest(options.image, kvm=options.kvm) as guest:
        guest.put("/producer.o", elf)
        with tempfile.TemporaryDirectory() as folder:
            source = Path(__file__).resolve().with_name("ring_consumer.c")
            run(["gcc", "-O2", source, "-o", "consumer", "-lbpf"], Path(folder))
            guest.put("/consumer", Path(folder, "consumer"))

        def in_c() -> str:
            return guest.run("/consumer", "/producer.o", str(RECORDS)).stdout.decode()

        def inside() -> str:
            call = f"import cfront; print(consume(cfront.load('/producer.o'), {RECORDS}))"
            return run_in_guest(guest, CONSUMER + call)

        def from_outside() -> str:
            exec(CONSUMER, names := {})
            with guest.load(elf) as bpf:
                return names["consume"](bpf, RECORDS)

        print("| Consumer | Lost | Records a second |\n|---|--:|--:|")
        is_whole = True
        for name, consumer in {
            "C": in_c,
            "`cfront.load`": inside,
            "`Guest.load`": from_outside,
        }.items():
            results = [consumer().split() for _ in range(options.repeats)]
            lost = max(RECORDS - int(count) for count, _ in results)
            rate = RECORDS / min(float(seconds) for _, seconds in results)
            print(f"| {name} | {lost} | {rate:,.0f} |")
            is_whole &= not lost
    return 0 if is_whole else 1


if __name__ == "__main__":
    sys.exit(main())
