/* Whether the C library's headers can be used. x86's glibc takes BPF for a 32-bit target, and
 * fails unless its 32-bit half is installed. */
#undef __CFRONT_USE_LIBC
#if __STDC_HOSTED__ && (defined(__x86_64__) || !__has_include(<gnu/stubs-64.h>) || \
			__has_include(<gnu/stubs-32.h>))
#define __CFRONT_USE_LIBC
#endif
