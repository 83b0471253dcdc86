// Rule 21: int with uint is unsigned, bool promotes, and floats truncate toward zero.
#include "../case.hlsli"

MAIN {
    put(I(-1) < U(1u)); put(I(-1) < I(1)); //= 0 1
    put(I(-8) / U(2u)); put(I(-8) / I(2)); //= 0x7ffffffc -4
    bool yes = I(5);
    put(yes + yes); put(-yes); put(yes * 2.5f); //= 2 -1 2.5
    put((int)F(-2.9)); put((uint)F(2.9)); put((uint)F(3e9)); //= -2 2 3000000000
    put((bool)F(0.25)); put((bool)F(-0.0)); //= 1 0
    put((float)U(0xffffff00u)); put((float)I(-256)); //= 4294967040.0 -256.0
    put(I(1) + F(0.5)); //= 1.5
    put(yes ? I(1) : F(2.0)); //= 1.0
}
