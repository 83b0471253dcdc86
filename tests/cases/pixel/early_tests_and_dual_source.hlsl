//@ run: -T ps_6_0
//@ has: OpExecutionMode EarlyFragmentTests
//@ has: OpVariable Output Location=0 Index=1
//@ has: OpVariable Output BuiltIn=FragStencilRefEXT
struct Output {
    [[vk::location(0), vk::index(0)]] float4 colour : SV_Target0;
    [[vk::location(0), vk::index(1)]] float4 weight : SV_Target1;
    uint stencil : SV_StencilRef;
};
[earlydepthstencil] Output main(float4 colour : COLOR) { return (Output)colour.x; }
