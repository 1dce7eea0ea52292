// A static local that nothing reaches is left out, and takes no number from those that follow.
// RUN: %cfront -g0 -S -emit-llvm %s -o - | FileCheck %s

#define SAY(text) do { static const char fmt[] = text; say(fmt); } while (0)
void say(const char *);

// CHECK: @program.fmt = {{.*}}"one\00"
// CHECK-NEXT: @program.fmt.1 = {{.*}}"two\00"
void program(int kind)
{
	SAY("one");
	switch (kind) {
	case 1:
		return;
	default:
		goto out;
	}
	SAY("never");
out:
	SAY("two");
}
