// Lifts the tessellated terrain by a height map.
#include "terrain.hlsli"

Texture2D<float> heights : register(t4);
SamplerState bilinear : register(s5);

#define ACROSS_PATCH(member) \
    lerp(lerp(patch[0].member, patch[1].member, at.x), lerp(patch[3].member, patch[2].member, at.x), at.y)

[domain("quad")]
Surface main(Factors factors, float2 at : SV_DomainLocation, const OutputPatch<Corner, 4> patch) {
    float2 uv = ACROSS_PATCH(uv);
    float height = heights.SampleLevel(bilinear, uv, 0);
    float east = heights.SampleLevel(bilinear, uv, 0, int2(1, 0));
    float north = heights.SampleLevel(bilinear, uv, 0, int2(0, 1));
    return makeSurface(ACROSS_PATCH(position) + float3(0, height, 0), float3(height - east, 1, height - north), uv);
}
