// Rules 44 and 50: SV_TargetN is location N, and the origin is the upper left.
//@ run: -T ps_6_0
//@ has: OpExecutionMode OriginUpperLeft
//@ out target2: 0.5 0.5 0.5 1.0 | 1.5 0.5 0.5 1.0 | 0.5 1.5 0.5 1.0 | 1.5 1.5 0.5 1.0
//@ out target0: 0 _ _ _ | 1 _ _ _ | 10 _ _ _ | 11 _ _ _
struct Output { float4 position : SV_Target2; uint code : SV_Target; };
Output main(float4 position : SV_Position) {
    Output output = { position, (uint)position.y * 10 + (uint)position.x };
    return output;
}
