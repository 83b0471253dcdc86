// The work of indexing a constant table does not grow with its size, so this loop is cheap enough to unroll.
//@ has: OpVariable table int[8192]
//@ lacks: OpLoopMerge
#include "../case.hlsli"

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define MANY(x) FOUR(FOUR(FOUR(FOUR(FOUR(x)))))
static const int table[] = { MANY(1), MANY(2), MANY(3), MANY(4), MANY(5), MANY(6), MANY(7), MANY(8) };
MAIN {
    int sum = 0;
    [unroll] for (int i = 0; i < 1024; i++) sum += table[I(8 * i)];
    put(sum);
}
