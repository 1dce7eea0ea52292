/* x86's glibc takes every other machine for a 32-bit one. BPF has 64-bit words. */
#define __WORDSIZE 64
#define __WORDSIZE_TIME64_COMPAT32 1
#define __SYSCALL_WORDSIZE 64
