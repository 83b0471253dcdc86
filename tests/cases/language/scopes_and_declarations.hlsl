#include "../case.hlsli"

int later(int x);
static struct { int a, b; } unnamed = { 1, 2 };
typedef struct { float2 v; } Wrapped;
static const uint count = 2 * 2 - 1;
inline int grow(const int x, in int by = count) { return x + by; }
MAIN {
    int x = I(1), list[count], sample = 4, vertices = 5;
    {
        int x = 2;
        { float x = 3; put(x); } //= 3.0
        put(x); //= 2
    }
    struct Local { int y; } local = { x };
    Wrapped wrapped = { 1, 2 };
    put(local.y + unnamed.b); put(wrapped.v.y); put(later(x)); put(grow(x)); //= 3 2.0 -1 4
    put((uint)sizeof(list)); put(sample + vertices); //= 12 9
    float length = F(5.0), min = 2;
    put(length * min); //= 10.0
}
int later(int x) { return -x; }
