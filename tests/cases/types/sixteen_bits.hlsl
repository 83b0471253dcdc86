// Rule 19: with the flag, half and the min16 types are truly 16-bit.
//@ run: -T cs_6_2 -enable-16bit-types -fspv-target-env=vulkan1.1
#include "../case.hlsli"

MAIN {
    uint16_t u = (uint16_t)U(65535u);
    int16_t i = (int16_t)I(-32768);
    u += 2;
    put((uint)u); put((int)(i >> 3)); put((uint)(uint16_t)i); //= 1 -4096 32768
    put((uint)sizeof(half) + (uint)sizeof(int16_t3)); //= 8
    half2 h = (half2)F(float2(1.5, 0.1));
    put((uint2)asuint16(h)); //= 0x3e00 0x2e66
    put((float)asfloat16((uint16_t)U(0xc000u))); //= -2.0
    put((float)dot(h.xx, half2(2, 4))); put((int)h.x); //= 9.0 1
    put((uint)(u << (uint16_t)U(17u))); //= 2
}
