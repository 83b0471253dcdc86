// Rule 69: in compatibility mode an assigned uniform becomes a private copy.
//@ run: -Gec -HV 2016 -fvk-bind-globals 0 0
//@ in b0: 5
//@ dxc differs: its SPIR-V stores to the buffer
#include "../case.hlsli"

int level;
void raise() { level += 2; }
MAIN { put(level); raise(); put(level); } //= 5 7
