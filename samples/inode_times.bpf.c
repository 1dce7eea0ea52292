/* Written for Linux 6.12, with one read left unguarded for `cfront check` to find on older ones. */
#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

__u64 changed, modified, state;

SEC("fentry/vfs_read")
int BPF_PROG(on_read, struct file *file)
{
	struct inode *inode = file->f_inode;

	if (bpf_core_field_exists(inode->i_ctime_sec))
		changed = inode->i_ctime_sec;
	modified = inode->i_mtime_sec;
	state = inode->i_state;
	return 0;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
