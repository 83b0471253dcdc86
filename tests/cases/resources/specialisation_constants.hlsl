//@ has: OpSpecConstant 7 SpecId=3
//@ has: OpSpecConstantTrue SpecId=4
#include "../case.hlsli"

[[vk::constant_id(3)]] const int trips = 7;
[[vk::constant_id(4)]] const bool enabled = true;
[[vk::constant_id(5)]] const float scale = 0.5;
MAIN {
    int sum = 0;
    for (int i = 0; i < trips; i++) sum += i;
    put(enabled ? sum * scale : 0); //= 10.5
}
