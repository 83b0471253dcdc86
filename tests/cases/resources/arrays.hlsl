//@ in t0[0]: 1
//@ in t0[1]: 20
//@ in t0[2]: 300
//@ in b0[1]: 4000
//@ size t3[1]: 1 1
//@ in t3[1]: 0.5
#include "../case.hlsli"

struct Value { int x; };
StructuredBuffer<int> buffers[3] : register(t0);
ConstantBuffer<Value> constants[2] : register(b0);
Texture2D<float> images[2] : register(t3);
MAIN {
    int sum = 0;
    for (int i = 0; i < I(3); i++) sum += buffers[i][0];
    put(sum + constants[I(1)].x); put(images[1][U(uint2(0, 0))]); //= 4321 0.5
    StructuredBuffer<int> chosen = buffers[I(2)];
    put(chosen[0]); //= 300
}
