// Blurs an environment by GGX, seen along the normal, into one level of the specular chain.
#include "@builtin::lighting"

static const uint SAMPLES = 128;

cbuffer Level {
    float2 Size;
    float Roughness;
};

Texture2D Source;
SamplerState SourceSampler;
[[vk::image_format("rgba16f")]] RWTexture2D<float4> Filtered;

// From the mip whose texels cover about this solid angle.
float3 radiance(float3 direction, float solidAngle) {
    float2 size;
    Source.GetDimensions(size.x, size.y);
    float level = 0.5 * log2(solidAngle * size.x * size.y / (2 * LIGHTING_PI * LIGHTING_PI));
    return Source.SampleLevel(SourceSampler, equirectangularUv(direction), level).rgb;
}

[numthreads(GROUP_EDGE, GROUP_EDGE, 1)]
void CS_Main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= Size)) return;
    float2 angles = ((pixel + 0.5) / Size - float2(0.5, 0)) * float2(2, 1) * LIGHTING_PI;
    float3 east = float3(-sin(angles.x), 0, cos(angles.x));
    float3 n = float3(east.z * sin(angles.y), cos(angles.y), -east.x * sin(angles.y));
    if (Roughness == 0) {
        Filtered[pixel] = float4(radiance(n, 2 * LIGHTING_PI * LIGHTING_PI / (Size.x * Size.y)), 1);
        return;
    }
    float alpha = Roughness * Roughness;
    float4 sum = 0;
    [loop] for (uint i = 0; i < SAMPLES; i++) {
        // Half vectors, on a spiral of the golden angle whose density is that of the distribution.
        float part = (i + 0.5) / SAMPLES, turn = 2 * LIGHTING_PI * frac(i * 0.618034);
        float nDotH = sqrt((1 - part) / (1 + (alpha * alpha - 1) * part));
        float3 h = nDotH * n + sqrt(saturate(1 - nDotH * nDotH)) * (cos(turn) * east + sin(turn) * cross(n, east));
        float3 l = reflect(-n, h);
        sum += float4(radiance(l, 4 / (SAMPLES * ggxDistribution(nDotH, alpha))), 1) * saturate(dot(n, l));
    }
    Filtered[pixel] = sum / sum.w;
}
