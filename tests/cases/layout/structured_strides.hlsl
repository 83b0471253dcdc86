// Rule 10: Direct3D packs structured buffers like C; Vulkan's default pads.
//@ in t0: 0.0..8.0
//@ in t1: 0.0..24.0
//@ run:
//@ out u0: 4.0 | 12.0 13.0 16.0 20.0
//@ run: -fvk-use-dx-layout
//@ out u0: 3.0 | 8.0 9.0 11.0 15.0
//@ run: -fvk-use-scalar-layout
//@ out u0: 3.0 | 8.0 9.0 11.0 15.0
//@ run: -fvk-use-gl-layout
//@ out u0: 4.0 | 12.0 14.0 16.0 20.0
#include "../case.hlsli"

struct Item { float a; float2 b; float4 c; float d; };
StructuredBuffer<float3> points : register(t0);
StructuredBuffer<Item> items : register(t1);
MAIN {
    put(points[I(1)].x);
    Item item = items[I(1)];
    put(item.a); put(item.b.x); put(item.c.x); put(item.d);
}
