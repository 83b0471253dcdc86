// Core and extended instructions, with literal, reference and aggregate operands.
#include "../case.hlsli"

struct Sum {
    uint low;
    uint carry;
};

[[vk::ext_instruction(/* OpIAddCarry */ 149)]] Sum add_with_carry(uint a, uint b);
[[vk::ext_instruction(/* OpCompositeExtract */ 81)]] uint member(Sum sum, [[vk::ext_literal]] uint index = 1);
[[vk::ext_instruction(/* PackUnorm4x8 */ 55, "GLSL.std.450")]] uint pack_bytes(float4 colour);
[[vk::ext_instruction(/* Modf */ 35, "GLSL.std.450")]] float split(float value, [[vk::ext_reference]] float whole);
[[vk::ext_instruction(/* OpAtomicIIncrement */ 232)]]
uint increment([[vk::ext_reference]] uint counter, uint scope, uint semantics);

template <typename To, typename From>
[[vk::ext_instruction(/* OpBitcast */ 124)]] To bit_cast(From value);

groupshared uint counter;

MAIN {
    Sum sum = add_with_carry(U(0xffffffffu), U(3u));
    put(sum.low); //= 2
    put(member(sum)); //= 1
    put(pack_bytes(F(float4(1, 0, 0, 1)))); //= 0xff0000ff
    float2 wholes = 7;
    put(split(F(2.25), wholes.y)); //= 0.25
    put(wholes); //= 7.0 2.0
    put(bit_cast<uint>(F(1.0))); //= 0x3f800000
    counter = 4;
    put(increment(counter, vk::WorkgroupScope, 0)); //= 4
    put(counter); //= 5
}
