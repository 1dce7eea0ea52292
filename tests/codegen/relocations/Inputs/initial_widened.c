/* Right: the load stops. `low` has grown over the initial value of `high`. */
#ifdef TARGET
struct limits { unsigned low, high; } keep;
#else
struct limits { unsigned short low, high; } __attribute__((preserve_access_index));
struct limits shared = { 1, 2 };
__attribute__((section("tc"))) int run_a(unsigned *ctx) { return shared.low; }
#endif
