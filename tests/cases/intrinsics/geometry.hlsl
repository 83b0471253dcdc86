#include "../case.hlsli"

MAIN {
    float3 a = F(float3(1, 2, 2)), b = F(float3(4, 6, 2)), up = F(float3(0, 1, 0));
    put(dot(a, b)); put(dot(I(int3(1, -2, 3)), I(int3(4, 5, 6)))); put(dot(a.x, b.x)); //= 20.0 12 4.0
    put(cross(a, b)); //= -8.0 6.0 -2.0
    put(length(a)); put(length(-a.y)); put(distance(a, b)); //= ~3.0 ~2.0 ~5.0
    put(normalize(a)); //= ~0.33333 ~0.66667 ~0.66667
    put(reflect(a, up)); //= 1.0 -2.0 2.0
    put(refract(F(float2(0.6, -0.8)), up.xy, F(0.5))); //= ~0.3 ~-0.95394
    put(refract(F(float2(0.8, -0.6)), up.xy, F(2.0))); //= 0.0 0.0
    put(faceforward(b, a, up)); put(faceforward(b, -a, up)); //= -4.0 -6.0 -2.0 | 4.0 6.0 2.0
}
