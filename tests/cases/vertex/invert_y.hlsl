// Rule 47: a flag negates the position's y.
//@ in location0: 1.0 2.0 3.0 4.0
//@ run: -T vs_6_0
//@ out Position: 1.0 2.0 3.0 4.0
//@ run: -T vs_6_0 -fvk-invert-y
//@ out Position: 1.0 -2.0 3.0 4.0
void main(float4 position : POSITION, out float4 result : SV_Position) { result = position; }
