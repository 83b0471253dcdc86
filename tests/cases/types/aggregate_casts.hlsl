// Rule 23: a scalar fills every leaf, and aggregates convert leaf by leaf.
#include "../case.hlsli"

struct A { int a; float2 b; bool c; };
struct B { float x[2]; int2 y; };
struct Four { float a; float b; float c; float d; };
MAIN {
    A a = (A)F(2.5);
    put(a.a); put(a.b); put(a.c); //= 2 2.5 2.5 1
    a.b.y = -7.5;
    B b = (B)a;
    put(b.x[0]); put(b.x[1]); put(b.y); //= 2.0 2.5 -7 1
    Four four = (Four)F(float4(1, 2, 3, 4));
    put(four.c); put((float4)four); //= 3.0 | 1.0 2.0 3.0 4.0
    float2 halves[2] = (float2[2])F(float4(5, 6, 7, 8));
    float whole[4] = (float[4])halves;
    put(halves[1]); put(whole[I(1)]); //= 7.0 8.0 6.0
}
