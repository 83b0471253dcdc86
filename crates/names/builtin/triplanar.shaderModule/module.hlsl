// Textures without UVs: three projections along the axes, with Ben Golus's Whiteout blend for normal maps.
// For an object that moves, pass the position `p` and the unit normal `n` in its own space and rotate the result.

float3 triplanarWeights(float3 n) {
    float3 fourth = n * n * (n * n);
    return fourth / (fourth.x + fourth.y + fourth.z);
}

float2 triplanarUv(float3 p, uint axis) {
    return axis == 0 ? p.zy : axis == 1 ? p.xz : p.xy;
}

// A texel of a linear normal map, as a vector in tangent space.
float3 decodeNormal(float3 texel, float strength) {
    float3 t = 2 * texel - 1;
    return float3(strength * t.xy, 1 + (t.z - 1) * saturate(strength));
}

// Blends the decoded samples of the X, Y and Z planes.
float3 whiteoutBlend(float3 n, float3 a, float3 b, float3 c) {
    float3 w = triplanarWeights(n);
    return normalize(w.x * float3(a.z * n.x, a.y + n.y, a.x + n.z) + w.y * float3(b.x + n.x, b.z * n.y, b.y + n.z) +
                     w.z * float3(c.x + n.x, c.y + n.y, c.z * n.z));
}

float4 triplanarColour(Texture2D map, SamplerState state, float3 p, float3 n) {
    float3 w = triplanarWeights(n);
    float4 sum = 0;
    [unroll] for (uint axis = 0; axis < 3; axis++) sum += w[axis] * map.Sample(state, triplanarUv(p, axis));
    return sum;
}

float3 triplanarNormal(Texture2D map, SamplerState state, float3 p, float3 n, float strength) {
    float3 samples[3];
    [unroll] for (uint axis = 0; axis < 3; axis++)
        samples[axis] = decodeNormal(map.Sample(state, triplanarUv(p, axis)).xyz, strength);
    return whiteoutBlend(n, samples[0], samples[1], samples[2]);
}
