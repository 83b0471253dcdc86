// Values that trade places each trip need parallel copies.
//@ vkd3d fails: it copies phis one after another
#include "../case.hlsli"

MAIN {
    int a = I(1), b = I(2), c = I(3);
    for (int i = 0; i < I(4); i++) { int t = a; a = b; b = c; c = t; }
    put(int3(a, b, c)); //= 2 3 1
    uint2 pair = uint2(0, 1);
    for (int j = 0; j < I(10); j++) pair = uint2(pair.y, pair.x + pair.y);
    put(pair); //= 55 89
    int previous = 0, current = 0;
    do { previous = current; current += 3; } while (current < I(10));
    put(previous); put(current); //= 9 12
}
