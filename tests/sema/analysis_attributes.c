// Attributes that only feed clang's analyses and hints must not fail a -Werror build.
// RUN: %cfront -Wall -Wextra -fsyntax-only -verify %s
// expected-no-diagnostics

typedef unsigned char *packet_bytes __attribute__((align_value(8)));

struct __attribute__((capability("lock"))) lock {
	int held;
};
extern struct lock table_lock;
extern int table_size __attribute__((guarded_by(&table_lock)));
void take(struct lock *lock) __attribute__((acquire_capability(lock)));
void drop(struct lock *lock) __attribute__((release_capability(lock), no_thread_safety_analysis));
