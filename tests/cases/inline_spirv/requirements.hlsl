// Only what the entry point reaches is required.
//@ run: -T ps_6_0
//@ has: OpCapability StencilExportEXT
//@ has: OpExecutionMode StencilRefReplacingEXT
//@ has: OpExecutionMode DepthUnchanged
//@ has: OpVariable BuiltIn=FragStencilRefEXT
//@ has: OpVariable in.var.COLOR Location=5 Flat
//@ has: OpVariable albedo RelaxedPrecision
//@ lacks: OpCapability Int8

[[vk::ext_decorate(/* RelaxedPrecision */ 0)]] Texture2D albedo;

[[vk::ext_capability(/* Int8 */ 39)]] void unused() {}

[[vk::ext_capability(/* StencilExportEXT */ 5013), vk::ext_extension("SPV_EXT_shader_stencil_export")]]
[[vk::ext_builtin_output(/* FragStencilRefEXT */ 5014)]] static int stencil;

void write_stencil(int value) {
    vk::ext_execution_mode(/* StencilRefReplacingEXT */ 5027);
    stencil = value;
}

[[vk::spvexecutionmode(/* DepthUnchanged */ 16)]]
float4 main([[vk::ext_decorate(/* Location */ 30, 5), vk::ext_decorate(/* Flat */ 14)]] float4 colour : COLOR) : SV_Target {
    write_stencil(1);
    write_stencil(colour.x);
    return colour * albedo[uint2(0, 0)];
}
