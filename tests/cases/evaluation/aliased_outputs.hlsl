// Rule 25: two outputs may name one variable; they are written back from left to right.
//@ dxc differs: its SPIR-V passes references
#include "../case.hlsli"

void both(inout int a, inout int b) { b += 10; a += 1; }
void swapInto(int2 source, out int2 target) { target.x = source.y; target.y = source.x; }
MAIN {
    int x = I(1);
    both(x, x);
    put(x); //= 11
    int2 v = I(int2(1, 2));
    swapInto(v, v);
    put(v); //= 2 1
}
