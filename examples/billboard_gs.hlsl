// Turns each particle into a square that faces the eye.
#include "lighting.hlsli"

struct Particle {
    float3 centre : POSITION;
    float size : SIZE;
};

[maxvertexcount(4)]
void main(point Particle particles[1], inout TriangleStream<Surface> strip) {
    Particle particle = particles[0];
    float3 facing = normalize(eye - particle.centre);
    float3 right = normalize(cross(float3(0, 1, 0), facing)), up = cross(facing, right);
    for (uint corner = 0; corner < 4; corner++) {
        float2 uv = float2(corner & 1, corner >> 1);
        float2 offset = (uv - 0.5) * particle.size;
        strip.Append(makeSurface(particle.centre + offset.x * right - offset.y * up, facing, uv));
    }
}
