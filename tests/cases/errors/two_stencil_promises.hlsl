//@ run: -T ps_6_0
//@ dxc differs: its error names no line
[[vk::early_and_late_tests]] [[vk::stencil_ref_unchanged_back]] [[vk::stencil_ref_less_equal_back]]
void main() {} //! error: at most one
