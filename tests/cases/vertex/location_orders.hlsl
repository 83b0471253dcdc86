// Rule 44: declaration order, alphabetical order, or stated.
//@ run: -T vs_6_0 -DAT(n)=
//@ has: OpVariable Input float4 Location=0
//@ has: OpVariable Input float2 Location=1
//@ run: -T vs_6_0 -DAT(n)= -fvk-stage-io-order=alpha
//@ has: OpVariable Input float4 Location=1
//@ has: OpVariable Input float2 Location=0
//@ run: -T vs_6_0 -DAT(n)=[[vk::location(n)]]
//@ has: OpVariable Input float4 Location=5
//@ has: OpVariable Input float2 Location=3
float4 main(AT(5) float4 z : ZEBRA, AT(3) float2 a : APPLE) : SV_Position { return z + a.xyxy; }
