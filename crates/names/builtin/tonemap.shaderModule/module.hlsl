// From light to a display: two fits of the ACES curve, which give linear values from 0 to 1, and the sRGB curve.

// Krzysztof Narkowicz's fit, for each channel.
float3 acesNarkowicz(float3 x) {
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

// Stephen Hill's fit, which is darker and turns bright colours white.
float3 acesHill(float3 colour) {
    const float3x3 into = { 0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777 };
    const float3x3 back = { 1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602 };
    float3 v = mul(into, colour);
    return saturate(mul(back, (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081)));
}

// Only for a UNORM target: an _SRGB one encodes by itself.
float3 encodeSrgb(float3 x) {
    return lerp(1.055 * pow(max(x, 0.0031308), 1 / 2.4) - 0.055, 12.92 * x, step(x, 0.0031308));
}

float3 decodeSrgb(float3 x) {
    return lerp(pow((max(x, 0.04045) + 0.055) / 1.055, 2.4), x / 12.92, step(x, 0.04045));
}
