// Rule 62: a flag leaves every format to the host.
//@ run: -fspv-use-unknown-image-format
//@ dxc differs: the flag is newer than DXC 1.8
//@ has: OpTypeImage Unknown
//@ has: OpCapability StorageImageWriteWithoutFormat
//@ size u0: 1 1
//@ out u0: 1.0 2.0 3.0 4.0
RWTexture2D<float4> image : register(u0);
[numthreads(1, 1, 1)] void main(uint2 at : SV_DispatchThreadID) { image[at] = float4(1, 2, 3, 4); }
