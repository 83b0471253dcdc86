// A value computed in one arm must not be reused where that arm did not run.
#include "../case.hlsli"

struct Pair { int a; float2 b; };
MAIN {
    int x = I(3), y = 0;
    if (I(0)) y = x * 7;
    put(x * 7 + y); //= 21
    for (int i = 0; i < I(0); i++) y = x * 9;
    put(x * 9 + y); //= 27
    Pair p = { 1, 2, 3 }, q = { 4, 5, 6 };
    if (x == 1) p.a = 10; else if (x == 2) p = q; else if (x == 3) p.b.y = q.a; else q = p;
    put(p.a); put(p.b); put(q.a); //= 1 2.0 4.0 4
    int last;
    for (int j = 0; ; j++) { last = j * x; if (last > 7) break; }
    put(last); //= 9
}
