// Rule 63: Load carries the mip last, `[]` reads mip 0, layers are a coordinate, and results are cut to the element.
//@ size t0: 2 2 1 2
//@ in t0: 0.0..20.0
//@ size t1: 2 1 2
//@ in t1: 0..16
//@ size t2: 4
//@ in t2: 0.0..16.0
//@ size t3: 2 1 2
//@ in t3: 0..16
//@ size t4: 2 1 2
//@ in t4: 0.0..16.0
#include "../case.hlsli"

Texture2D flat : register(t0);
Texture2DArray<int2> layers : register(t1);
Texture1D<float> strip : register(t2);
Texture3D<uint3> volume : register(t3);
Texture1DArray<float> strips : register(t4);
MAIN {
    put(flat[U(uint2(0, 1))]); put(flat.Load(I(int3(0, 0, 1)))); //= 8.0..12.0 16.0..20.0
    put(flat.Load(I(int3(0, 1, 0)), int2(1, -1)).x); put(flat.mips[I(1)][uint2(0, 0)].y); //= 4.0 17.0
    put(layers.Load(I(int4(1, 0, 1, 0)))); put(layers[U(uint3(0, 0, 1))]); //= 12 13 8 9
    put(strip.Load(I(int2(2, 0)))); put(strip[U(3u)]); //= 8.0 12.0
    put(volume[U(uint3(1, 0, 1))]); put(strips.Load(I(int3(0, 1, 0)))); //= 12 13 14 8.0
}
