//@ dxc differs: it stops at the first error
[[vk::ext_builtin_input(24)]] static uint3 changing; //! error: must be `const`
[[vk::ext_builtin_output(5014)]] int bound; //! error: must be `static`
[[vk::ext_instruction(70000)]] void wide(); //! error: 16 bits
typedef vk::Literal<uint> NotConstant; //! error: template arguments

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    vk::ext_execution_mode(35, id.x); //! error: scalar constant
}
