//@ run: -T cs_6_4 -enable-16bit-types -fspv-target-env=vulkan1.3
#include "../case.hlsli"

MAIN {
    put(dot4add_u8packed(U(0xff030201u), U(0x02020202u), U(100u))); //= 622
    put(dot4add_i8packed(U(0xff030201u), U(0x02020202u), I(100))); //= 110
    put(dot2add((half2)F(float2(1, 2)), (half2)F(float2(3, 4)), F(0.5))); //= 11.5
}
