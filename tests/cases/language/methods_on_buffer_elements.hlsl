//@ in u1: 40 0
//@ out u1: 37 1
#include "../case.hlsli"

struct Account {
    int balance, payments;
    void pay(int amount) { balance -= amount; payments++; }
    int read() { return balance; }
};
RWStructuredBuffer<Account> stored : register(u1);
MAIN {
    stored[I(0)].pay(3);
    put(stored[0].read()); //= 37
}
