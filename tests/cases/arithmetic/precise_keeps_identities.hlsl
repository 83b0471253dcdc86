// Rule 42: a precise `x * 0` is not dropped.
// Vulkan lets a driver assume finite values, so only the instruction can be checked.
//@ has: OpFMul NoContraction
#include "../case.hlsli"

cbuffer Values : register(b0) { float x; };
MAIN {
    precise float product = x * 0;
    put(product);
}
