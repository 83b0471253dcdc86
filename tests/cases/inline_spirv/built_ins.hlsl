//@ dxc differs: it leaves the variable unnamed
//@ dispatch: 1 1 1
//@ has: OpVariable group_count BuiltIn=NumWorkgroups
#include "../case.hlsli"

[[vk::ext_builtin_input(/* NumWorkgroups */ 24)]] static const uint3 group_count;
[[vk::ext_storage_class(/* Private */ 6)]] static int calls = 5;

MAIN {
    put(group_count); //= 1 1 1
    calls += I(2);
    put(calls); //= 7
}
