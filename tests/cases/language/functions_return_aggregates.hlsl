#include "../case.hlsli"

struct Hit { float t; int ids[2]; };
typedef int Triple[3];
Hit nearest(Hit a, Hit b) { if (a.t < b.t) return a; return b; }
Triple count(int from) { int r[3] = { from, from + 1, from + 2 }; return r; }
MAIN {
    Hit a = { F(2.0), 1, 2 }, b = { F(1.0), 3, 4 };
    put(nearest(a, b).ids[I(1)]); put(nearest(a, a).t); //= 4 2.0
    put(count(I(5))[I(2)]); //= 7
}
