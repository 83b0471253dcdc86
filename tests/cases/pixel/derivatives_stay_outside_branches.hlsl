// Rule 52: a derivative is taken where it is written, though only some lanes use it.
//@ run: -T ps_6_0
//@ out target0: 0.0*4 2.0*4 0.0*4 2.0*4
float4 main(float4 p : SV_Position) : SV_Target {
    float slope = ddx_fine(p.x * p.x);
    [branch] if (p.x > 1) return slope;
    return 0;
}
