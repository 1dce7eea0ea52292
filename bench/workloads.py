"""The C programs that other_uses.py makes for itself."""

SNIPPET = """\
#define __user __attribute__((btf_type_tag("user")))
struct task {
	int pid __attribute__((btf_decl_tag("id")));
	char __user *name;
} __attribute__((preserve_access_index));

int pid_of(struct task *task)
{
	return task->name ? task->pid : -1;
}
"""

_MACROS = """\
static void *(*lookup)(void *map, const void *key) = (void *)1;
struct { int (*type)[1]; int (*max_entries)[64]; unsigned *key; unsigned long *value; }
	table __attribute__((section(".maps"), used));
#define ROTATE(x, n) (((x) << (n)) | ((x) >> (32 - (n))))
#define MIX(a, b, n) do { a -= b; a ^= ROTATE(b, n); b += a; } while (0)
#define COUNT(id) do { \\
	unsigned key = (id); \\
	unsigned long *value = lookup(&table, &key); \\
	if (value) *value += 1; \\
} while (0)
#define STEP(n) MIX(a, b, 1 + (n) % 31)
#define CHECK(n) do { if ((a & 0xff) == (n) % 256) COUNT(b); } while (0)
"""


def macro_heavy(lines: int) -> str:
    """Programs of 50 lines each, which expand to arithmetic, branches and map lookups."""
    text = [_MACROS]
    for first in range(0, lines, 50):
        text.append(f'__attribute__((section("tc"))) int program{first}(unsigned *packet)\n{{')
        text.append("\tunsigned a = packet[0], b = packet[1];")
        text += [f"\t{'STEP' if n % 5 else 'CHECK'}({n});" for n in range(first, first + 45)]
        text.append("\treturn a;\n}")
    return "\n".join(text) + "\n"


def _repeat(template: str, count: int) -> str:
    return "".join(template.replace("@", str(number)) + "\n" for number in range(count))


def declarations(count: int) -> str:
    return _repeat("struct record@ { int a; long b; }; struct record@ variable@;", count)


def statements(count: int) -> str:
    return "int f(int a, int b) {\n" + _repeat("if (a > @) b += a;", count) + "return b; }\n"


def macro_uses(count: int) -> str:
    macros = "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n#define ROW(n) item##n = MAX(n, 7),\n"
    return macros + "enum {\n" + _repeat("ROW(@)", count) + "};\n"


def initialisers(count: int) -> str:
    return "struct { int a; char b[4]; } table[] = {\n" + _repeat('{@, "ab"},', count) + "};\n"


GROWING = (declarations, statements, macro_uses, initialisers)
