// Rule 23: in a cast, each bit-field stands for its whole unit.
#include "../case.hlsli"

struct Bits { uint low : 4; uint middle : 4; uint high : 24; };
struct Halves { uint low : 16; uint high : 16; };
MAIN {
    Bits bits = (Bits)U(0x321u);
    put(uint3(bits.low, bits.middle, bits.high)); //= 1 2 3
    bits.middle = 7;
    put((uint)bits); //= 0x371
    put(((Halves)bits).low); //= 0x371
    put((uint2)bits); //= 0x371 0x371
}
