// Rule 19: 16- and 64-bit members align to their own size.
//@ run: -T cs_6_2 -enable-16bit-types -fvk-use-dx-layout -fspv-target-env=vulkan1.1
//@ in b0: 1.5h 2s 3.0 | 4.0L | 5L 6.0h 7.0h 8.0h 0s
//@ in t0: 1.0h 0s 2.0 3s 0s | 4.0h 0s 5.0 6s 0s
#include "../case.hlsli"

cbuffer Values : register(b0) { half a; uint16_t b; float c; double d; uint64_t e; half3 f; };
struct Item { half a; float b; int16_t c; };
StructuredBuffer<Item> items : register(t0);
MAIN {
    put((float)a); put((uint)b); put(c); put((float)d); put((uint)e); put((float3)f); //= 1.5 2 3.0 4.0 5 6.0 7.0 8.0
    Item item = items[I(1)];
    put((float)item.a); put(item.b); put((int)item.c); //= 4.0 5.0 6
}
