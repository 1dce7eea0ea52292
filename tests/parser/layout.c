// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wmisleading-indentation %s

int step(void);

void suspicious(int a, int b)
{
	if (a) // expected-note {{previous statement is here}}
		step();
		step(); // expected-warning {{misleading indentation; statement is not part of the previous 'if'}}
	if (a)
		if (b)
			step();
	else // expected-warning {{add explicit braces to avoid dangling else}}
		step();
	while (step()); // expected-warning {{while loop has empty body}} expected-note {{put the semicolon on}}
		step();
	switch (a); // expected-warning {{switch statement has empty body}} expected-note {{put the semicolon on}}
}

void plain(int a)
{
	if (a)
		step();
#if 1
		step();
#endif
	while (step());
	step();
	if (a)
		step();
		label: step();
}

void unrolled_wait(void)
{
#pragma unroll
	for (int i = 0; i < 4 && step(); i++);
		step();
}
