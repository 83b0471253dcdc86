// Rule 60: increment gives the old value and decrement the new one; a counter follows its buffer into functions.
//@ in c1: 5
//@ out c1: 6
//@ in c2: 1
//@ out c2: 3
//@ out u2: _ 7.0 8.0
//@ in c3: 2
//@ out c3: 0
//@ in u3: 10 20 30
#include "../case.hlsli"

[[vk::counter_binding(401)]] RWStructuredBuffer<uint> counted : register(u1);
[[vk::counter_binding(402)]] AppendStructuredBuffer<float> appended : register(u2);
[[vk::counter_binding(403)]] ConsumeStructuredBuffer<uint> consumed : register(u3);
uint take(RWStructuredBuffer<uint> buffer) { return buffer.IncrementCounter(); }
MAIN {
    put(take(counted)); //= 5
    appended.Append(F(7.0));
    appended.Append(8);
    put(consumed.Consume()); put(consumed.Consume()); //= 20 10
}
