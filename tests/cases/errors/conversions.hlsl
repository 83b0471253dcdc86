// Rule 20: a shorter vector never widens.
#include "../case.hlsli"

struct A { int x; };
struct B { int x; };
MAIN {
    float2 two = 1;
    float4 four = two; //! error
    float3 three = float3(1, 2); //! error
    int list[3] = { 1, 2 }; //! error
    A a = { 1 };
    B b = a; //! error
    put(two.z); //! error
    put(two & 1); //! error
}
