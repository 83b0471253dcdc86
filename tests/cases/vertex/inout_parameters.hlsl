//@ run: -T vs_6_0
//@ draw: 2
//@ in location0: 1.0 2.0 0.0 0.0 | -3.0 4.0 0.0 0.0
//@ in location1: 7 0 0 0 | 0 0 0 0
//@ out location0: 2.0 4.0 | -3.0 4.0
//@ out location1: 0 | 1
//@ out PointSize: 2.0 | 5.0
struct Sprite { [[vk::builtin("PointSize")]] float size : PSIZE; };
void main(inout float2 uv : UV, inout uint flag : FLAG, out Sprite sprite) {
    flag = !flag;
    sprite.size = 5;
    if (uv.x < 0) return;
    uv *= 2;
    sprite.size = 2;
}
