// Rule 70: include paths may use backslashes.
//@ run: -DFROM_FLAG=6 -D BARE
#include "..\case.hlsli"

#define JOIN(a, b) a##b
#define EXPANDED_JOIN(a, b) JOIN(a, b)
#define SUFFIX 2
#define FIRST(x, ...) x
#define REST(x, ...) __VA_ARGS__
#define APPLY(f, x) f(x)
#define SQUARE(x) ((x) * \
                   (x))
static const int selfish = 3;
#define selfish (selfish + 1)
MAIN {
    put(EXPANDED_JOIN(int, SUFFIX)(REST(0, 1, 2))); put(I(FIRST(7, 8))); //= 1 2 7
    put(I(APPLY(SQUARE, SQUARE(2)))); put(selfish); put(I(FROM_FLAG + BARE)); //= 16 4 7
#if defined(BARE) && (FROM_FLAG << 1) > 11 && !defined NOTHING && NOTHING == 0
    put(I(__LINE__)); //= 19
#elif 1 / 0
    put(I(-1));
#endif
}
