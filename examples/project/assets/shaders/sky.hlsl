#include "scene.hlsli"

float4 main(float3 direction : TEXCOORD) : SV_Target {
    direction = normalize(direction);
    float3 sky = reflectionProbe.SampleLevel(clampSampler, direction, 0);
    float sun = smoothstep(0.9995, 0.9999, dot(direction, sunDirection));
    return float4(toneMap(lerp(fogColour, sky + sun * sunColour, saturate(direction.y * 8))), 1);
}
