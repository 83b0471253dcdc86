// Rule 58: t1 and b1 are one Vulkan binding, which is worth a warning.
//@ has: OpVariable texels Binding=1
//@ has: OpVariable Values Binding=1
#include "../case.hlsli"

Buffer<uint> texels : register(t1);
cbuffer Values : register(b1) { uint offset; };
MAIN { put(texels[offset]); }
