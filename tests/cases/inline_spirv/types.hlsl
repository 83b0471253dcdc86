// A type that HLSL lacks, in a buffer, a struct and a variable that changes in a loop.
//@ dxc differs: it refuses such a type in a buffer
//@ in t0: 1.0 2.0 3.0 4.0
#include "../case.hlsli"

typedef vk::SpirvType</* OpTypeVector */ 23, 8, 8, float, vk::Literal<vk::integral_constant<uint, 2> > > Pair;

[[vk::ext_instruction(/* OpFAdd */ 129)]] Pair add(Pair a, Pair b);
[[vk::ext_instruction(/* OpCopyObject */ 83)]] float2 open(Pair pair);

struct Total {
    Pair sum;
    uint count;
};

StructuredBuffer<Pair> pairs : register(t0);

MAIN {
    Total total;
    total.sum = pairs[0];
    for (total.count = 0; total.count < U(3u); total.count++) {
        total.sum = add(total.sum, pairs[1]);
    }
    put(open(total.sum)); //= 10.0 14.0
    put(sizeof(Pair)); //= 8
}
