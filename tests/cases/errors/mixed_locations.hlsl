// Rule 44: explicit and implicit locations do not mix.
//@ run: -T vs_6_0
//@ dxc differs: its message has no line
float4 main([[vk::location(1)]] float4 a : A, float4 b : B) : SV_Position { return a + b; } //! error
