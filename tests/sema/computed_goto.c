// RUN: %clang_cc1 -triple x86_64 -fsyntax-only -verify %s

void release(int *);

void skips_cleanup(void)
{
	void *target = &&out;
	{
		int held __attribute__((cleanup(release)));
		goto *target; // expected-error {{cannot jump from this indirect goto statement}}
	}
out:; // expected-note {{possible target of indirect goto statement}}
}

void stays_inside(int n)
{
	void *target = &&out;
	int held __attribute__((cleanup(release)));
	{
		int array[n];
		goto *target;
	}
out:;
}

void one_target(void)
{
	{
		int held __attribute__((cleanup(release)));
		goto *&&out;
	}
out:;
}
