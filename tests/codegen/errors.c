// RUN: %cfront -mcpu=v2 -S -emit-llvm -Xclang -verify %s -o %t

long wide;
int word;
short half;

long acquire(void)
{
	return __atomic_load_n(&wide, __ATOMIC_ACQUIRE); // expected-error {{an atomic load that is not relaxed needs -mcpu=v4 or later, and this is -mcpu=v2}}
}

void set(void)
{
	__sync_fetch_and_or(&word, 1); // expected-error {{this 32-bit atomic operation needs -mcpu=v3 or later}}
}

void add(void)
{
	__sync_fetch_and_add(&word, 1);
	__sync_fetch_and_add(&half, 1); // expected-error {{an atomic operation on 2 bytes has no bpfel instruction}}
}

void largest(void)
{
	__atomic_fetch_max(&wide, 1, __ATOMIC_SEQ_CST); // expected-error {{use compare-and-swap in a bounded loop}}
}

void *frame(void)
{
	return __builtin_frame_address(0); // expected-error {{'__builtin_frame_address' is not supported on BPF}}
}
