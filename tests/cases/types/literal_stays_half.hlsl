// Rule 18: a literal does not widen a 16-bit operand.
//@ run: -T cs_6_2 -enable-16bit-types -fspv-target-env=vulkan1.1
#include "../case.hlsli"

int width(half x) { return 16; }
int width(float x) { return 32; }
int width(int16_t x) { return -16; }
int width(int x) { return -32; }
MAIN {
    half h = (half)F(2048.0);
    put(width(h * 0.5)); put(width(h * 0.5f)); put(width(h * 2)); //= 16 32 16
    put((float)(h + 1.0)); //= 2048.0
    put(width((int16_t)I(1) + 1)); //= -16
}
