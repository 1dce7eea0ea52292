/* Right: 7. `level` has grown wider, and holds an initial value that the file may replace.
   With -DMOVED it starts at another bit of its unit, and the load stops. */
#if defined TARGET && defined MOVED
struct state { int id, before : 3, level : 11; } keep;
#elif defined TARGET
struct state { int id, level : 14; } keep;
#else
struct state { int id, level : 11; } __attribute__((preserve_access_index)) shared = { 1, -1 };
__attribute__((section("tc"))) int run_a(unsigned *ctx) {
    if (*ctx == 1) shared.level = 2;
    return shared.level + 8;
}
#endif
