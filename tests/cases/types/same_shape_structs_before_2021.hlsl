// Rule 23: structs of one shape convert implicitly through HLSL 2018.
//@ run: -HV 2018
#include "../case.hlsli"

struct A { int x; float y; };
struct B { int p; float q; };
float sum(B b) { return b.p + b.q; }
MAIN {
    A a = { I(1), F(2.5) };
    B b = a;
    put(b.q); put(sum(a)); //= 2.5 3.5
}
