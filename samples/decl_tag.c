/* btf_decl_tag attaches a string to a declaration, and BTF carries it to the kernel.
 *
 * The verifier checks a global function on its own, so it would demand a null check before
 * `*counter`. The tag "arg:nonnull" moves that duty to the callers (Linux 6.8 and later).
 */
#define SEC(name) __attribute__((section(name), used))
#define TAG(text) __attribute__((btf_decl_tag(text)))

struct TAG("exported") statistics {
	int packets TAG("unit:packets");
};

struct statistics statistics TAG("reset:never");

__attribute__((noinline)) int increment(int *counter TAG("arg:nonnull"))
{
	return ++*counter;
}

SEC("tc") int count_packets(void *context)
{
	increment(&statistics.packets);
	return 0;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
