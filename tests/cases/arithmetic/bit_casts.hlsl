// Rule 41: half conversions use the low 16 bits, and bit casts keep every bit.
#include "../case.hlsli"

MAIN {
    put(f32tof16(F(float3(1, -2, 65504)))); //= 0x3c00 0xc000 0x7bff
    put(f16tof32(U(uint2(0xabcd3c00, 0xc100)))); //= 1.0 -2.5
    put(asuint(asfloat(U(0x7fc12345u)))); put(asuint(asfloat(U(1u)))); //= 0x7fc12345 1
    put(asint(F(-2.0))); put(asfloat(I(0x3f800000))); put(asuint(I(-1))); //= 0xc0000000 1.0 0xffffffff
}
