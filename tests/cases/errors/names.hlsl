#include "../case.hlsli"

struct Item { int count; };
MAIN {
    Item item = { 1 };
    put(iten.count); //! error
    put(item.cuont); //! error
    int twice = 1;
    int twice = 2; //! error
    Missing thing; //! error
}
