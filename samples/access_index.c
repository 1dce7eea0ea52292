/* preserve_access_index records each member access by name (CO-RE). The loader then puts in the
 * offset that the member has on the target, so this declaration needs only the members in use.
 */
#define SEC(name) __attribute__((section(name), used))

struct quota {
	int soft;
	int hard;
} __attribute__((preserve_access_index));

/* The loader fills this with a struct quota in the target's layout. */
int record[8];

SEC("tc") int headroom(void *context)
{
	struct quota *quota = (struct quota *)record;

	return quota->hard - quota->soft;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
