//@ size u1: 2 1
//@ in u1: 0.0..8.0
//@ out u1: 0.0..4.0 | 1.0 3.0 5.0 7.0
//@ size u2: 1 1 2
//@ in u2: 5 6
//@ out u2: 5 12
//@ size u3: 4
//@ in u3: 1.0 2.0 3.0 4.0
//@ out u3: 1.0 2.0 3.0 -2.0
//@ size t0: 2
//@ in t0: 0..8
#include "../case.hlsli"

RWTexture2D<float4> image : register(u1);
RWTexture3D<int> volume : register(u2);
RWBuffer<float> written : register(u3);
Buffer<uint2> typed : register(t0);
void twice(inout int x) { x *= 2; }
MAIN {
    image[U(uint2(1, 0))] = image[U(uint2(0, 0))] * 2;
    image[U(uint2(1, 0))] += 1;
    put(image.Load(I(int2(1, 0))).z); //= 5.0
    twice(volume[U(uint3(0, 0, 1))]);
    written[I(3)] = -written.Load(I(1));
    put(typed[I(1)]); //= 4 5
}
