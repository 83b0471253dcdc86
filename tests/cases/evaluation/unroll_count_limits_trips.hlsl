// Rule 32: `[unroll(n)]` stops a loop after n trips.
//@ dxc differs: its SPIR-V runs them all
#include "../case.hlsli"

MAIN {
    int trips = 0;
    [unroll(3)] for (int i = 0; i < I(10); i++) trips++;
    put(trips); //= 3
    [unroll(8)] for (int j = 0; j < I(2); j++) trips++;
    put(trips); //= 5
}
