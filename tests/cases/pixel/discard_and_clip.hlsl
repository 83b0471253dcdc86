// Rule 51: discard and clip stop a pixel's writes, by demotion where that is enabled.
//@ in target0: 0*16
//@ in u1: 0*4
//@ out target0: 0*4 7*4 0*4 0*4
//@ out u1: 1 2 1 1
//@ run: -T ps_6_0
//@ has: OpKill
//@ run: -T ps_6_0 -fspv-target-env=vulkan1.3
//@ has: OpDemoteToHelperInvocation
//@ lacks: OpKill
RWStructuredBuffer<uint> steps : register(u1);
void cut(float y) { clip(float2(5, 1 - y)); }
uint4 main(float4 position : SV_Position) : SV_Target {
    uint pixel = (uint)position.y * 2 + (uint)position.x;
    steps[pixel] = 1;
    for (uint i = 0; i < pixel + 1; i++) if (i == pixel && i == 0) discard;
    cut(position.y);
    steps[pixel] = 2;
    return 7;
}
