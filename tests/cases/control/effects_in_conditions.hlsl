#include "../case.hlsli"

static int budget;
bool spend() { return budget-- > 0; }
int step(inout int x) { if (x > 4) return 100; x++; return 1; }
MAIN {
    budget = I(3);
    int trips = 0;
    while (spend()) trips++;
    put(trips); put(budget); //= 3 -1
    int x = I(2);
    for (trips = 0; trips < 50 && (x < 4 || step(x) == 1); trips += step(x)) {}
    put(trips); put(x); //= 102 5
    if (int doubled = x * 2) put(doubled); //= 10
    switch (x++) { case 5: put(x); break; default: put(I(-1)); break; } //= 6
}
