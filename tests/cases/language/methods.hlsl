#include "../case.hlsli"

struct Account {
    int balance;
    static const int fee = 2;
    static Account open(int start) { Account a; a.balance = start; return a; }
    void pay(int amount) { balance -= amount + charge(); }
    int charge() { return fee; }
    int read();
    Account doubled() { Account a; a.balance = balance + this.balance; return a; }
};
int Account::read() { return balance; }
class Bank { Account accounts[2]; void payAll(int x) { for (int i = 0; i < I(2); i++) accounts[i].pay(x); } };
MAIN {
    Account a = Account::open(I(50));
    a.pay(8);
    put(a.read()); put(a.doubled().doubled().read()); put(a.balance); //= 40 160 40
    Bank bank;
    bank.accounts[0] = a;
    bank.accounts[1] = Account::open(10);
    bank.payAll(1);
    put(bank.accounts[0].balance); put(bank.accounts[I(1)].read()); //= 37 7
}
