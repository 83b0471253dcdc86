//@ run: -T cs_6_5 -HV 2018
#include "../case.hlsli"

MAIN {
    put(I(__HLSL_VERSION)); put(I(__SHADER_TARGET_MAJOR)); put(I(__SHADER_TARGET_MINOR)); //= 2018 6 5
    put(I(__SHADER_TARGET_STAGE) == __SHADER_STAGE_COMPUTE); put(I(__hlsl_dx_compiler)); put(I(__spirv__)); //= 1 1 1
}
