#include "../case.hlsli"

static const uint BASE = 3;
static const uint2 TILE = uint2(2, 4);
enum { COUNT = BASE * 2 };
groupshared int cells[(BASE << 1) + 2];
template <int N> int echo() { return N; }
[numthreads(BASE - 2, 1, 1)]
void main() {
    const int local = BASE > 2 ? 4 : 5;
    int list[local + sizeof(float)];
    put((uint)sizeof(cells)); put((uint)sizeof(list)); put(echo<COUNT % 4 - 5>()); put(TILE.x * TILE.y); //= 32 32 -3 8
    switch (I(7)) { case BASE + local: put(I(1)); break; default: put(I(0)); break; } //= 1
}
