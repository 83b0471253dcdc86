#include "../case.hlsli"

interface Shape { float area(); };
class Square : Shape { float side; float area() { return side * side; } };
MAIN {
    Square square;
    square.side = F(3.0);
    put(square.area()); //= 9.0
}
