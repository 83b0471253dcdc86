//@ run: -T vs_6_0
float4 main(float4 position) : SV_Position { return position; } //! error
