#include <stdio.h>
#error don't build this

#define SWAP(a, b) do { \
    swap(a, b); /* } */ \
} while (0)

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lease {
    char owner[16], *node;
    unsigned held : 1;
    int (*renew)(struct lease *);
} lease_t;

typedef void (*handler)(int);

static const struct lease table[] = {
    {"}", 0},
};

int release(struct lease *l);

static struct lease *
find(const char *owner)
{
#if FAST
    if (owner[0] == '{') {
#else
    if (slow(owner)) {
#endif
        return 0;
    }
}

#if 0
it's not code {
#endif

void (*on_signal(int n))(int) { return 0; }

int both(int a)
{
    if (a &&
#ifdef FAST
        (a > 1)) {
#else
        (a > 2)) {
#endif
    }
}

int old_style(a, b)
    int a;
    char *b;
{
    return a;
}

#ifdef __cplusplus
}
#endif
