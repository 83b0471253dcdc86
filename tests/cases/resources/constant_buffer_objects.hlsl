//@ in b0: 1.0 2.0 3.0 4.0 | 5 0 0 0 | 6 0 0 0
//@ in push: 7 8.0
//@ in t0: 9.0
#include "../case.hlsli"

struct Scene { float4 tint; int counts[2]; int total() { return counts[0] + counts[1]; } };
struct Draw { int id; float scale; };
ConstantBuffer<Scene> scene : register(b0);
[[vk::push_constant]] Draw draw;
tbuffer Slow : register(t0) { float slow; };
float brightness(Scene s) { return s.tint.w; }
MAIN {
    put(scene.tint[I(2)]); put(scene.counts[I(1)]); put(scene.total()); put(brightness(scene)); //= 3.0 6 11 4.0
    put(draw.id); put(draw.scale); put(slow); //= 7 8.0 9.0
}
