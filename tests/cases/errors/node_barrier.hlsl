//@ run: -T cs_6_8
[numthreads(1, 1, 1)] void main() { Barrier(NODE_INPUT_MEMORY, DEVICE_SCOPE); } //! error: node memory
