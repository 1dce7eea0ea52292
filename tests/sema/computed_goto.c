// RUN: %clang_cc1 -triple x86_64 -fsyntax-only -verify %s

void release(int *);

void skips_cleanup(void)
{
	{
		int held __attribute__((cleanup(release)));
		goto *&&out; // expected-error {{cannot jump from this indirect goto statement}}
	}
out:; // expected-note {{possible target of indirect goto statement}}
}

void stays_inside(int n)
{
	int held __attribute__((cleanup(release)));
	{
		int array[n];
		goto *&&out;
	}
out:;
}
