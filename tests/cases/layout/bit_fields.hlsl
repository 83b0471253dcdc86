// Rule 17: bit-fields fill from the low bit, never straddle, and sign-extend.
//@ in t0: 0x00000f35 0x12345678
//@ out u1: 0x000002f7 0x00000001
#include "../case.hlsli"

struct Bits { uint low : 4; uint middle : 4; uint high : 20; uint next : 8; };
struct Signed { int small : 3; int rest : 29; };
StructuredBuffer<Bits> source : register(t0);
RWStructuredBuffer<Bits> target : register(u1);
MAIN {
    Bits bits = source[0];
    put(bits.low); put(bits.middle); put(bits.high); put(bits.next); //= 5 3 15 0x78
    Bits made = (Bits)0;
    made.low = U(0x17u);
    made.middle = made.middle - 1;
    made.high += 2;
    made.next++;
    target[0] = made;
    Signed s = (Signed)0;
    s.small = I(5);
    s.rest = I(-9);
    put(s.small); put(s.rest); //= -3 -9
}
