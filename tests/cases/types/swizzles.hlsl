// Rule 24: swizzles apply to scalars and literals, and compose as targets.
#include "../case.hlsli"

MAIN {
    put((float2)0.5.xx); put((int3)1.xxx); put(F(2.0).rrrr); //= 0.5*2 1*3 2.0*4
    int4 v = I(int4(1, 2, 3, 4));
    put(v.wzyx.yx); put(v.bgr); put((v + 1).ww); //= 3 4 | 3 2 1 | 5 5
    v.zyx.x = 9;
    put(v); //= 1 2 9 4
    v.xy = v.yx;
    v.wz.yx += int2(10, 20);
    put(v); //= 2 1 19 24
    put(v.zyx[I(2)]); //= 2
    int s = 1;
    s.x = 5;
    put(s); //= 5
}
