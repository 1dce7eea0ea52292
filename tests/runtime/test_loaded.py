"""Variables, maps, runs, buffers and attachments of an object in the guest."""

import ctypes
import itertools
import time

import pytest
from support.guest_python import run_in_guest
from support.kernel import UNPACKED_KERNEL

import cfront


@pytest.fixture
def bpf(guest, tour):
    with guest.load(tour, globals={"step": 5}) as loaded:
        yield loaded


def test_globals_before_and_after_the_load(bpf):
    bpf.programs["count"].run()
    assert (bpf.globals["step"], bpf.globals["total"]) == (5, 105)
    bpf.globals["total"] = -20
    bpf.programs["count"].run(repeat=2)
    assert bpf.globals["total"] == -10
    with pytest.raises(cfront.BpfError, match="'step' is constant once loaded"):
        bpf.globals["step"] = 2
    with pytest.raises(KeyError, match="did you mean 'total'"):
        bpf.globals["totel"]
    with pytest.raises(ValueError, match="cannot set 'sent': -1 does not fit"):
        bpf.globals["sent"] = -1


def test_a_kconfig_variable_is_read_and_not_set(runner):
    unit = cfront.compile("""
        __attribute__((section(".kconfig"))) extern unsigned LINUX_KERNEL_VERSION, CONFIG_HZ;
        __attribute__((section("tc")))
        int both(void *c) { return LINUX_KERNEL_VERSION + CONFIG_HZ; }
    """)
    with runner.guest.load(unit) as loaded:
        assert loaded.globals["LINUX_KERNEL_VERSION"] >> 16 == int(runner.guest.release[0])
        assert loaded.globals["CONFIG_HZ"] in (100, 250, 300, 1000)
    with pytest.raises(cfront.BpfError, match="libbpf takes it from the kernel's configuration"):
        runner.guest.load(unit, globals={"LINUX_KERNEL_VERSION": 1})


def test_a_hidden_function_is_verified_as_a_static_one(runner):
    """libbpf edits the BTF for that, also after an extern has made it rewrite the BTF."""
    unit = cfront.compile("""
        extern void bpf_no_such_function(void) __attribute__((section(".ksyms"), weak));
        __attribute__((visibility("hidden"), noinline)) int *next(int *p) { return p + 1; }
        __attribute__((section("tc"))) int second(void *context) {
            static int pair[2] = {3, 4};
            return bpf_no_such_function ? 0 : *next(pair);
        }
    """)
    with runner.guest.load(unit) as loaded:
        assert loaded.programs["second"].run().value == 4


def test_hash_map_with_records(bpf):
    flows = bpf.maps["flows"]
    flows[7, 80] = {"name": "web"}
    flows[{"address": 8, "port": 80}] = (3,)
    bpf.programs["count"].run(context={"mark": 7})
    seen = {key.address: (value.packets, value.state, value.name) for key, value in flows.items()}
    assert seen == {7: (1, -2, b"web"), 8: (3, 0, b"")}
    assert all(key in flows and key in dict(flows) for key in flows)
    with pytest.raises(cfront.BpfError, match="past its max_entries"):
        flows[9, 80] = {}
    del flows[7, 80]
    assert (len(flows), flows.get((7, 80))) == (1, None)
    with pytest.raises(KeyError):
        del flows[7, 80]
    flows.clear()
    assert flows == {}


def test_array_and_its_size(guest, tour):
    with guest.load(tour, programs=[], max_entries={"slots": 2}) as bpf:
        slots = bpf.maps["slots"]
        slots[1] = -4
        assert slots == {0: 0, 1: -4}
        slots.clear()
        assert list(slots.values()) == [0, 0]


def test_per_cpu_value_is_a_list(bpf):
    bpf.maps["per_cpu"][0] = [40]
    bpf.programs["count"].run(repeat=2)
    assert bpf.maps["per_cpu"][0] == [42]


def test_program_as_a_value(bpf):
    assert bpf.programs["jump"].run().value == 1
    bpf.maps["jumps"][0] = bpf.programs["landing"]
    assert bpf.programs["jump"].run().value == 2


def test_run_gives_back_packet_and_context(bpf):
    bpf.globals["history"] = [1, 2]
    run = bpf.programs["count"].run(context={"mark": 7})
    assert (run.value, run.context.mark) == (-1, 9)
    assert bpf.programs["shorten"].run(bytes(range(30))).packet == bytes(range(4, 30))
    assert bpf.programs["twice"].run(context=21).context == 42
    with pytest.raises(cfront.BpfError, match=r"cannot run 'on_exec'.*not supported"):
        bpf.programs["on_exec"].run()
    with pytest.raises(cfront.BpfError, match="does not take this packet"):
        bpf.programs["shorten"].run(b"tiny")


def test_chosen_programs_and_their_costs(guest, tour):
    with guest.load(tour.object, programs=["landing", "to_perf"]) as bpf:
        assert set(bpf.programs) == {"landing", "to_perf"}
        assert (bpf.programs["landing"].steps, bpf.programs["landing"].stack) == (2, 0)
        assert bpf.programs["to_perf"].stack == 24
        with pytest.raises(LookupError, match="--keep-type"):
            bpf.maps["perf"].records("struct event")
    with pytest.raises(cfront.BpfError, match="has been closed"):
        bpf.programs["landing"].run()
    with pytest.raises(TypeError, match="'global'"):
        guest.load(tour, **{"global": {}})


def test_ring_delivers_200000_records(guest, tour):
    with guest.load(tour, programs=["to_ring"], max_entries={"ring": 8 << 20}) as bpf:
        bpf.programs["to_ring"].run(repeat=200_000)
        events = bpf.maps["ring"].records("struct event", timeout=0)
        assert [event.number for event in events] == list(range(200_000))
        assert bpf.globals["dropped"] == 0


def test_ring_with_mixed_and_discarded_records_wraps_round(bpf):
    ring, expected, got = bpf.maps["ring"], [], []
    for turn in range(12):
        bpf.programs["mixed"].run(repeat=30)
        expected += [n for n in range(30 * turn, 30 * turn + 30) if n % 3]
        got += ring.records("struct event", timeout=0)
    assert [event.number for event in got] == expected
    assert [event.name for event in got[:2]] == [b"", b"long"]


def test_stopping_early_loses_no_record(bpf):
    bpf.programs["to_ring"].run(repeat=5)
    ring = bpf.maps["ring"]
    assert list(itertools.islice(ring.records(ctypes.c_uint32), 2)) == [0, 1]
    start = time.monotonic()
    assert [record[0] for record in ring.records(timeout=0.3)] == [2, 3, 4]
    assert time.monotonic() - start >= 0.3


def test_perf_buffer_counts_what_it_loses(bpf):
    perf = bpf.maps["perf"]
    bpf.programs["to_perf"].run(repeat=40_000)
    kept = list(perf.records("struct event", timeout=0))
    bpf.programs["to_perf"].run()  # the kernel reports a loss along with the next record
    assert [event.number for event in perf.records("event", timeout=0)] == [40_000]
    assert kept[0].name == b"perf"
    assert perf.lost == 40_000 - len(kept) > 0


def test_attaching_by_section_and_a_command(guest, bpf):
    bpf.attach()
    bpf.attach()
    guest.run("true")
    assert [event.name for event in bpf.maps["perf"].records("event", timeout=0)] == [b"true"]


def test_nothing_to_attach(guest, tour):
    with guest.load(tour, programs=["shorten"]) as bpf:
        for attempt, text in (
            (bpf.attach, "no program's section says where"),
            (bpf.programs["shorten"].attach, "needs an interface"),
            (lambda: bpf.programs["shorten"].attach("eth9"), "no such interface"),
        ):
            with pytest.raises(cfront.BpfError, match=text):
                attempt()


@pytest.mark.parametrize("which", ["runner", "old_runner"])
def test_interfaces_and_that_closing_detaches(request, which, tour):
    runner = request.getfixturevalue(which)
    if which == "old_runner":  # it has tc only as filters, and those as modules
        for name in ("sch_ingress", "cls_bpf"):
            (module,) = UNPACKED_KERNEL.glob(f"lib/modules/{runner.guest.release}/**/{name}.ko")
            runner.guest.put("/tmp/module.ko", module.read_bytes())
            runner.shell("insmod /tmp/module.ko")
    for _ in range(2):  # whatever stayed attached would be in the way, or take the packets
        with runner.guest.load(tour, programs=["on_receive", "on_ingress", "on_egress"]) as bpf:
            bpf.programs["on_receive"].attach("lo")
            bpf.programs["on_ingress"].attach("lo")
            runner.shell("ping -c 1 127.0.0.1")
            bpf.programs["on_egress"].attach("lo", egress=True)
            runner.shell("ping -c 1 127.0.0.1")
            assert [bpf.globals[name] for name in ("received", "ingress", "egress")] == [4, 4, 2]


def test_pins_last_while_any_object_is_loaded(guest, tour):
    with guest.load(tour, programs=[]) as first:
        first.maps["pinned"][0] = 9
        with guest.load(tour, programs=[]) as second:
            assert second.maps["pinned"][0] == 9
    with guest.load(tour, programs=[]) as third:
        assert third.maps["pinned"][0] == 0


ON_THIS_MACHINE = """
import os, cfront
before = os.listdir("/proc/self/fd")
with cfront.load("/tmp/tour.o", globals={"step": 3}) as bpf:
    bpf.attach()
    bpf.programs["count"].run()
    bpf.programs["to_ring"].run(repeat=2)
    if not os.fork():
        os.execv("/bin/true", ["true"])
    print(bpf.globals["total"], len(list(bpf.maps["ring"].records(timeout=0))))
    print(next(bpf.maps["perf"].records())[4:8])
print(os.listdir("/proc/self/fd") == before, "bpf-map" in open("/proc/self/maps").read())
os.setuid(1000)
try:
    cfront.load("/tmp/tour.o")
except cfront.BpfError as error:
    print(error)
"""


def test_load_itself_frees_everything_and_explains_missing_rights(guest, tour):
    guest.put("/tmp/tour.o", tour.object)
    guest.run("true")
    modules = ("cfront.runtime.loaded", "cfront.runtime.refusals.explain")
    *results, complaint = run_in_guest(guest, ON_THIS_MACHINE, modules=modules).splitlines()
    guest.load(tour, programs=[]).close()  # which forgets the script's pinned map
    assert results == ["103 2", "b'true'", "True False"]
    assert complaint.startswith("this process may not load this BPF object: run it as root")


@pytest.mark.parametrize(
    ("library", "text"), [("libabsent.so", "cannot load libbpf"), ("libm.so.6", "not libbpf 1.x")]
)
def test_missing_libbpf(library, text):
    with pytest.raises(cfront.BpfError, match=f"{text}.*install libbpf 1.0 or later"):
        cfront.load(b"", libbpf=library)


def test_struct_ops_is_registered_until_the_close(guest):
    unit = cfront.compile("""
        #define SEC(name) __attribute__((section(name), used))
        struct tcp_congestion_ops {
          void (*ssthresh)(void), (*cong_avoid)(void), (*undo_cwnd)(void);
          char name[16];
        };
        SEC("struct_ops/a") int a(void *context) { return 2; }
        SEC("struct_ops/b") int b(void *context) { return 0; }
        SEC("struct_ops/c") int c(void *context) { return 2; }
        SEC(".struct_ops") struct tcp_congestion_ops o = {(void *)a, (void *)b, (void *)c, "mine"};
        char LICENSE[] SEC("license") = "GPL";
    """)
    available = "/proc/sys/net/ipv4/tcp_available_congestion_control"
    with guest.load(unit) as bpf:
        bpf.attach()
        assert b"mine" in guest.get(available)
    assert b"mine" not in guest.get(available)
