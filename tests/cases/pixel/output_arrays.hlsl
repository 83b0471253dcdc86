//@ run: -T ps_6_0
//@ out target1: 1.0*16
//@ out target2: 2.0*16
void main(float4 position : SV_Position, out float4 colours[2] : SV_Target1) {
    for (int i = 0; i < 2 * position.w; i++) colours[i] = i + 1;
}
