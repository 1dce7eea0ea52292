/* btf_type_tag marks what a pointer points at. In BTF, `name` is PTR -> TYPE_TAG "user" -> char.
 *
 * User memory must be read through a helper: cfront warns about a plain `*request->name`.
 */
#define SEC(name) __attribute__((section(name), used))
#define __user __attribute__((btf_type_tag("user")))

struct request {
	char __user *name;
};

static long (*const probe_read_user)(void *to, unsigned size, const void __user *from) = (void *)112;

/* Returns the first letter of the name, or the helper's error. */
SEC("syscall") int first_letter(struct request *request)
{
	char letter;
	long error = probe_read_user(&letter, sizeof letter, request->name);

	return error ? error : letter;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
