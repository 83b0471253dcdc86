// Rule 60: a counter takes the next free binding of its buffer's set.
//@ has: OpVariable counter.var.counted DescriptorSet=0 Binding=0
//@ in 0.0: 5
//@ out 0.0: 4
#include "../case.hlsli"

RWStructuredBuffer<uint> counted : register(u1);
MAIN { put(counted.DecrementCounter()); } //= 4
