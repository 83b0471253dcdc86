// Rule 9: one cbuffer under each layout flag.
//@ in b0: 0.0..20.0
//@ run:
//@ out u0: 0.0 1.0 4.0 8.0 12.0
//@ has: member d Offset=48
//@ run: -fvk-use-dx-layout
//@ out u0: 0.0 1.0 4.0 8.0 9.0
//@ has: member d Offset=36
//@ run: -fvk-use-gl-layout
//@ out u0: 0.0 4.0 8.0 12.0 16.0
//@ has: member d Offset=64
//@ run: -fvk-use-scalar-layout
//@ out u0: 0.0 1.0 4.0 5.0 6.0
//@ has: member c Offset=16 ArrayStride=4
#include "../case.hlsli"

cbuffer Values : register(b0) { float a; float3 b; float c[2]; float d; };
MAIN { put(a); put(b.x); put(c[0]); put(c[I(1)]); put(d); }
