//@ run: -T ps_6_0
[[vk::early_and_late_tests]] [[vk::stencil_ref_unchanged_back]] [[vk::stencil_ref_less_equal_back]]
void main() {} //! error: at most one
