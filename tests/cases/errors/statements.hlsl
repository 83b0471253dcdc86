#include "../case.hlsli"

int nothing() { return; } //! error
MAIN {
    break; //! error
    switch (I(1)) {
    case 1: break;
    case 1: break; //! error
    }
}
