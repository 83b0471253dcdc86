//@ dxc differs: it crashes
#include "../case.hlsli"

struct Ticket {
    static int issued;
    static int issue() { return ++issued; }
};
int Ticket::issued = 10;
MAIN { put(Ticket::issue()); put(Ticket::issue()); put(Ticket::issued); } //= 11 12 12
