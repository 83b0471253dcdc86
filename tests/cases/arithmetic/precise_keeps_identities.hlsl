// Rule 42: a precise `x * 0` is not dropped.
//@ dxc differs: its optimiser folds the product
//@ in b0: inf
#include "../case.hlsli"

cbuffer Values : register(b0) { float infinite; };
MAIN {
    precise float product = infinite * 0;
    put(product); //= nan
}
