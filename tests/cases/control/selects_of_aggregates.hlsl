#include "../case.hlsli"

struct Pair { int a; float b[2]; };
MAIN {
    float2x2 m = I(1) ? F(float2x2(1, 2, 3, 4)) : (float2x2)0;
    put(m[1]); //= 3.0 4.0
    int x = 1, y = 2;
    put(I(0) ? x++ : y++); put(int2(x, y)); //= 2 1 3
    put((float)(I(1) ? 1 : 2.5)); put(I(0) ? F(float2(1, 2)) : 7); //= 1.0 7.0 7.0
}
