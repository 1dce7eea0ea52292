#define TAG(text) __attribute__((btf_decl_tag(text)))
#define USER __attribute__((btf_type_tag("user")))
#define RETRY(x) ({ __label__ again; again: if (x--) asm goto("goto %l[again]" : : : : again); x; })

struct TAG("record") __attribute__((preserve_access_index)) task { int pid TAG("é\"\n"); };
struct { char c; } first TAG("first"), second __attribute__((aligned(8), section("s")));
enum __attribute__((packed)) small { ONE = 1 } small;
enum fixed : short { TWO = 2 } fixed;
typedef int byte __attribute__((mode(QI)));
typedef int lanes __attribute__((vector_size(16)));
#pragma pack(push, 2)
struct tight { char c; long l; } tight = {1, 2};
#pragma pack(pop)
const char USER *USER *name;
int __attribute__((address_space(1))) *arena;
int ranges[6] = {[1 ... 3] = sizeof(byte), sizeof(lanes)};
extern int *renamed(void) __asm__("other");
static void release(int *value) { *value = 0; }
__asm__("");

TAG("function") int run(struct task *task TAG("argument"), long n)
{
    __auto_type pointer = &n;
    const typeof(n) copy = *pointer ?: *renamed();
    typeof(int *) other __attribute__((unused)) = 0;
    int guard __attribute__((cleanup(release))) = ({ ({ 1; }); });
    static void *places[] = {&&done};
    n ?: n++;
    _Pragma("clang loop unroll(disable)") for (int i = 0; i < 3; i++) n += RETRY(n) + RETRY(guard);
    switch (n) { case 1 ... 5: n = __builtin_offsetof(struct tight, l); }
    asm volatile("%[n] += %1" : [n] "+r"(n) : "i"(1) : "memory");
    asm goto("goto %l[done]" : : : : done);
    n += __builtin_choose_expr(__builtin_types_compatible_p(int, long), 1, __alignof__(copy));
#pragma GCC diagnostic ignored "-Wint-conversion"
    release(n);
    if (n == 9) goto *places[0];
done:
    return __builtin_expect(task->pid, 0) + copy + __builtin_preserve_field_info(task->pid, 2);
}
