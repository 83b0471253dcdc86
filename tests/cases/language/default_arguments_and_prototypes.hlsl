#include "../case.hlsli"

static int next;
int fresh() { return ++next; }
float2 shift(float2 v, float2 by = float2(1, 2), uniform float scale = 1);
float2 shift(float2 v, float2 by, uniform float scale) { return (v + by) * scale; }
void ignore(int) {}
MAIN {
    put(shift(F(10.0))); put(shift(F(10.0), 0, 2)); //= 11.0 12.0 20.0 20.0
    ignore(fresh());
    fresh();
    put(next); //= 2
}
