// Divides a terrain patch more finely the nearer it is. Neighbours agree, since a factor depends only on its edge.
#include "terrain.hlsli"

float edgeFactor(Corner a, Corner b) {
    float apparentSize = distance(a.position, b.position) / distance((a.position + b.position) / 2, eye);
    return clamp(8 * apparentSize, 1, 16);
}

Factors divide(InputPatch<Corner, 4> patch) {
    Factors factors;
    [unroll] for (uint edge = 0; edge < 4; edge++)
        factors.edges[edge] = edgeFactor(patch[(edge + 3) % 4], patch[edge]);
    factors.inside[0] = max(factors.edges[1], factors.edges[3]);
    factors.inside[1] = max(factors.edges[0], factors.edges[2]);
    return factors;
}

[domain("quad")]
[partitioning("fractional_even")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(4)]
[patchconstantfunc("divide")]
Corner main(InputPatch<Corner, 4> patch, uint id : SV_OutputControlPointID) {
    return patch[id];
}
