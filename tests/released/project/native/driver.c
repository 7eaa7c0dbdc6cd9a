#include <limits_of.h>
#include <stdio.h>

#define CHECK(x) report(x)

struct operations { int (*start)(void); };

static int report(int code) { return printf("%d", code); }
static int start_disk(void) { return CHECK(LIMIT()); }
static struct operations disk = { .start = start_disk };

#ifdef FAST
int copy(void) { return 1; }
#else
int copy(void) { return 2; }
#endif

int boot(struct operations *operations) {
    copy();
    return operations->start();
}
