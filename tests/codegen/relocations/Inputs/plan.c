// One example of each decision that the plan can hold.
#define CORE __attribute__((preserve_access_index))
struct quota { long soft; unsigned hard, flag : 1; } CORE;
struct user { int id; struct quota quotas[2]; } CORE;
struct event { struct quota quota; int after; };
struct udphdr { unsigned short source, dest, len, check; } CORE;
void lend(void *);

static long hard_of(struct quota *q) { return q->hard; }
long fetched(struct quota *q) { struct quota mine = *q; return hard_of(&mine); }
long filled(void) { struct quota mine; lend(&mine); return mine.hard; }
long placed(void) { struct quota mine = {1, 2}; lend(&mine); return mine.soft; }
long stored(struct quota *q) { struct quota mine = {1, 2}; *q = mine; return q->hard; }
long moved(struct user *u) { u->quotas[0] = u->quotas[1]; return u->quotas[0].soft; }
long returned(struct quota *to, struct quota *from) { struct quota mine = *from; *to = mine; return to->hard; }
long stepped(struct quota *q, int n) { return q[n].soft + (q + 1)->soft; }
long embedded(struct event *e) { return e->quota.hard + e->after; }
long fixed(struct udphdr *udp) { struct udphdr copy = *udp; return copy.dest; }
int flag(struct quota *q) { return q->flag; }

static struct quota kept = {1, 2};
struct quota shared = {1, 2};
long statics(void) { return kept.hard++ + shared.hard; }

static long second(struct quota *q, int n) { return q[n].soft; }
long either(struct quota *q, int n) { struct quota own[2] = {}; return second(own, n) + second(q, n); }
