// Rule 25: parameters are copied in and out, with conversions both ways.
#include "../case.hlsli"

void halve(inout float x) { x /= 2; }
void produce(out float3 v) { v = float3(1.5, 2.5, 3.5); }
int spoil(int values[3]) { values[0] = 100; return values[0] + values[I(1)]; }
void bump(inout int x, inout int index) { x += 10; index = 2; }
MAIN {
    int i = I(7);
    halve(i);
    put(i); //= 3
    int3 whole;
    produce(whole);
    put(whole); //= 1 2 3
    float4 v = 0;
    produce(v.wzy);
    put(v); //= 0.0 3.5 2.5 1.5
    int values[3] = { 1, 2, 3 };
    put(spoil(values)); put(values[0]); //= 102 1
    int index = I(0);
    bump(values[index], index);
    put(values[0]); put(values[2]); put(index); //= 11 3 2
}
