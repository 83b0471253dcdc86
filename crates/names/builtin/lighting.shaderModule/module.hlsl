// Physically based light: Cook-Torrance with GGX, and the split sum for environments.
// Directions have unit length and point away from the surface. +Y is up.

static const float LIGHTING_PI = 3.14159265;
// Smoother than this, a highlight is too bright for 16-bit floats.
static const float LEAST_ROUGHNESS = 0.045;

// `alpha` is the square of the roughness.
float ggxDistribution(float nDotH, float alpha) {
    float spread = nDotH * nDotH * (alpha * alpha - 1) + 1;
    return alpha * alpha / (LIGHTING_PI * spread * spread);
}

// The height-correlated Smith term, over 4 (N.L)(N.V).
float smithVisibility(float nDotL, float nDotV, float alpha) {
    float squared = alpha * alpha;
    float seen = nDotL * sqrt(nDotV * nDotV * (1 - squared) + squared);
    float lit = nDotV * sqrt(nDotL * nDotL * (1 - squared) + squared);
    return 0.5 / max(seen + lit, 1e-6);
}

float3 normalReflectance(float3 albedo, float metallic) {
    return lerp(0.04, albedo, metallic);
}

float3 schlickFresnel(float3 f0, float vDotH) {
    float away = 1 - vDotH;
    return f0 + (1 - f0) * (away * away) * (away * away) * away;
}

// A light adds this, times its intensity, times max(N.L, 0).
float3 cookTorrance(float3 n, float3 v, float3 l, float3 albedo, float roughness, float metallic) {
    float3 h = (v + l) * rsqrt(max(dot(v + l, v + l), 1e-12));
    float alpha = max(roughness, LEAST_ROUGHNESS) * max(roughness, LEAST_ROUGHNESS);
    float3 fresnel = schlickFresnel(normalReflectance(albedo, metallic), saturate(dot(v, h)));
    float lobe = ggxDistribution(saturate(dot(n, h)), alpha);
    float visibility = smithVisibility(saturate(dot(n, l)), saturate(dot(n, v)), alpha);
    return (1 - fresnel) * (1 - metallic) * albedo / LIGHTING_PI + lobe * visibility * fresnel;
}

// Brian Karis's fit of the scale and the bias that F0 takes under an environment.
float2 splitSum(float roughness, float nDotV) {
    float gloss = 1 - roughness;
    float q = min(gloss * gloss, exp2(-9.28 * nDotV)) * gloss + 0.0425 - 0.0275 * roughness;
    return float2(1.04 - 0.572 * roughness - 1.04 * q, 1.04 * q + 0.022 * roughness - 0.04);
}

// `diffuse` is the environment's cosine-weighted mean around N, and `specular` its blurred value along the reflection.
float3 indirectLight(float3 diffuse, float3 specular, float nDotV, float3 albedo, float roughness, float metallic) {
    float2 fit = splitSum(roughness, nDotV);
    float3 reflected = max(0, normalReflectance(albedo, metallic) * fit.x + fit.y);
    return (1 - reflected) * (1 - metallic) * albedo * diffuse + reflected * specular;
}

// Sample with an explicit level, or the jump in u leaves a seam.
float2 equirectangularUv(float3 direction) {
    // Straight up, atan2 has no defined result.
    float x = direction.x == 0 ? 1e-20 : direction.x;
    return float2(0.5 + atan2(direction.z, x) / (2 * LIGHTING_PI), acos(clamp(direction.y, -1, 1)) / LIGHTING_PI);
}

float3 skyGradient(float3 direction, float3 sky, float3 ground) {
    return lerp(ground, sky, (1 + direction.y) / 2);
}

// Nine spherical harmonics, whose coefficients include the basis constants and the band factors.
float3 harmonicLight(float4 c[9], float3 n) {
    float4 first = c[1] * n.x + c[2] * n.y + c[3] * n.z;
    float4 products = c[4] * n.x * n.y + c[5] * n.y * n.z + c[6] * n.x * n.z;
    float4 squares = c[7] * (3 * n.z * n.z - 1) + c[8] * (n.x * n.x - n.y * n.y);
    return max(0, (c[0] + first + products + squares).rgb);
}
