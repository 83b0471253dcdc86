// Rule 42: everything that feeds a precise value is exact.
//@ has: OpFMul NoContraction
//@ has: OpFAdd NoContraction
//@ has: OpFSub NoContraction
//@ lacks: OpFDiv NoContraction
//@ in b0: 16777216.0 1.0 3.0
#include "../case.hlsli"

cbuffer Values : register(b0) { float big, one, three; };
MAIN {
    float sum = big * one + one;
    precise float lost = sum - big;
    put(lost); put(three / big > 0); //= 0.0 1
}
