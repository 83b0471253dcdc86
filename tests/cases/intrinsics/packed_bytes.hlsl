//@ run: -T cs_6_6 -enable-16bit-types -fspv-target-env=vulkan1.3
//@ in b0: 1 2 0x1ff 4 | -5 300 -300 7 | 0x80ff0201
#include "../case.hlsli"

cbuffer Values : register(b0) { uint4 natural; int4 whole; uint bytes; };
MAIN {
    put((uint)pack_u8(natural)); put((uint)pack_s8(whole)); //= 0x04ff0201 0x07d42cfb
    put((uint)pack_clamp_u8(whole)); put((uint)pack_clamp_s8(whole)); //= 0x0700ff00 0x07807ffb
    put(unpack_u8u32((uint8_t4_packed)bytes)); put(unpack_s8s32((int8_t4_packed)bytes)); //= 1 2 255 128 | 1 2 -1 -128
    put((int4)unpack_s8s16((int8_t4_packed)bytes)); //= 1 2 -1 -128
}
