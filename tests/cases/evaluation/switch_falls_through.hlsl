// Rule 31: cases fall through, and `continue` belongs to the enclosing loop.
#include "../case.hlsli"

void mark() { put(I(99)); }
void forward() { return mark(); }
MAIN {
    for (int i = 0; i < I(5); i++) {
        int sum = 0;
        switch (i) {
        case 0: sum += 1;
        case 1: sum += 10; break;
        case 2: continue;
        default: sum += 100;
        case 4: sum += 1000;
        }
        put(sum); //= 11 10 1100 1000
    }
    int trips = 0;
    do {
        switch (trips) { case 0: case 1: case 2: continue; }
        put(I(-1));
    } while (++trips < I(3));
    put(trips); //= 3
    forward(); //= 99
}
