// Rule 16: offsets and sizes in bytes; structured buffers give count and stride.
//@ size t0: 12
//@ size t1: 6
//@ in t0: 0..12
//@ out u1: 1 2 3 4 5 6 7 8 9 10
#include "../case.hlsli"

ByteAddressBuffer raw : register(t0);
StructuredBuffer<float2> pairs : register(t1);
RWByteAddressBuffer target : register(u1);
MAIN {
    put(raw.Load(U(4u))); put(raw.Load2(U(8u))); put(raw.Load3(U(12u))); put(raw.Load4(U(32u))); //= 1 | 2 3 | 3 4 5 | 8..12
    uint bytes, count, stride;
    raw.GetDimensions(bytes);
    pairs.GetDimensions(count, stride);
    put(uint3(bytes, count, stride)); //= 48 6 8
    target.Store(U(0u), 1);
    target.Store2(U(4u), uint2(2, 3));
    target.Store3(U(12u), uint3(4, 5, 6));
    target.Store4(U(24u), uint4(7, 8, 9, 10));
}
