#include "../case.hlsli"

static int depth;
struct Tally { int n; void add() { n++; depth += 2; } };
void deeper() { depth++; }
void indirectly(int x) { if (x & 1) deeper(); }
bool more() { return ++depth < 12; }
MAIN {
    Tally tally = { 0 };
    for (int i = 0; i < I(4); i++) indirectly(i);
    put(depth); //= 2
    for (int j = 0; j < I(2); j++) tally.add();
    put(tally.n); put(depth); //= 2 6
    while (more()) {}
    put(depth); //= 12
}
