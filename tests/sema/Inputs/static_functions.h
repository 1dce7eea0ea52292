static int idle(void) { return 0; }
static int called(void) { return 1; }
static inline int caller(void) { return called(); }
