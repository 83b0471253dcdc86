#include "../case.hlsli"

enum Colour { Red, Green = 5, Blue, Mask = Green | 2 };
enum class Mode : uint { Off, On = 0x80000000 };
int weigh(Colour c) {
    switch (c) { case Red: return 1; case Colour::Blue: return 2; default: return 3; }
}
MAIN {
    put((int)Blue); put(Mask + I(1)); put(weigh((Colour)I(6))); //= 6 8 2
    Mode mode = (Mode)U(0x80000000u);
    put(mode == Mode::On); put((uint)mode >> 31); //= 1 1
    float sized[Blue];
    put((uint)sizeof(sized)); //= 24
}
