// Tonemaps, averages supersamples, and makes sure of exactly one sRGB encode.
#include "@builtin::tonemap"

cbuffer Display {
    float Exposure;
    uint Tonemap;
    uint Transfer;
    uint Supersample;
};

Texture2D Lit;
SamplerState LitSampler;

float4 VS_Main(uint index : SV_VertexID) : SV_Position {
    return float4(index == 1 ? 3 : -1, index == 2 ? 3 : -1, 0, 1);
}

float3 tonemap(float3 colour) {
    if (Tonemap == TONEMAP_NARKOWICZ) return acesNarkowicz(colour);
    if (Tonemap == TONEMAP_HILL) return acesHill(colour);
    return colour;
}

float4 PS_Main(float4 pixel : SV_Position) : SV_Target {
    float2 size;
    Lit.GetDimensions(size.x, size.y);
    float3 sum = 0;
    for (uint y = 0; y < Supersample; y++) {
        for (uint x = 0; x < Supersample; x++) {
            float2 uv = (floor(pixel.xy) * Supersample + float2(x, y) + 0.5) / size;
            sum += tonemap(clamp(Lit.SampleLevel(LitSampler, uv, 0).rgb, 0, 65504) * Exposure);
        }
    }
    float3 colour = sum / (Supersample * Supersample);
    switch (Transfer) {
    case TRANSFER_ENCODE: return float4(encodeSrgb(colour), 1);
    case TRANSFER_DECODE: return float4(decodeSrgb(colour), 1);
    case TRANSFER_POWER: return float4(pow(colour, 1 / 2.2), 1);
    default: return float4(colour, 1);
    }
}
