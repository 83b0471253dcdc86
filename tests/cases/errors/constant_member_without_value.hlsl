//@ dxc differs: its error is at the declaration
struct Weights { static const float early[2]; static const float never[2]; };
float first() { return Weights::early[0]; }
const float Weights::early[2] = { 1, 2 };
RWBuffer<float> results;
[numthreads(1, 1, 1)] void main() { results[0] = first() + Weights::never[1]; } //! error: never given a value
