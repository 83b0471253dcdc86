//@ run: -T ps_6_0
//@ has: OpDPdxCoarse
//@ has: OpDPdyCoarse
//@ out target0: 2.0 -3.0 5.0 0.5 | 2.0 -3.0 5.0 0.5 | 2.0 -3.0 5.0 1.5 | 2.0 -3.0 5.0 1.5
//@ out target1: 2.0 -3.0 0.5 0.0 | 2.0 -3.0 1.5 0.0 | 2.0 -3.0 0.5 0.0 | 2.0 -3.0 1.5 0.0
float4 main(float4 p : SV_Position, out float4 more : SV_Target1) : SV_Target {
    float plane = 2 * p.x - 3 * p.y;
    more = float4(ddx_coarse(plane), ddy_coarse(plane), ddy_fine(p.x * p.y), 0);
    return float4(ddx(plane), ddy(plane), fwidth(plane), ddx_fine(p.x * p.y));
}
