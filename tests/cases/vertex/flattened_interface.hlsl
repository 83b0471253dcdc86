// Rules 43 and 44: locations follow declaration order after flattening; unused inputs keep theirs.
//@ run: -T vs_6_0
//@ draw: 2
//@ in location0: 1.0 2.0 3.0 4.0 | 5.0 6.0 7.0 8.0
//@ in location2: 1 0 0 0 | 2 0 0 0
//@ in location3: 1.0 0.0 0.0 0.0 | 2.0 0.0 0.0 0.0
//@ in location4: 0.0 3.0 0.0 0.0 | 0.0 4.0 0.0 0.0
//@ out Position: 1.0 2.0 3.0 1.0 | 5.0 6.0 7.0 1.0
//@ out location0: 1.0 6.0 | 10.0 24.0
//@ out location1: 1.0 | 2.0
//@ out location2: 3.0 | 4.0
//@ out location3: -1 | -2
struct Skin { int bone : BONE; float2x2 turn : TURN; };
struct Input { float3 position : position; float4 unused : COLOR; Skin skin; };
struct Output { float2 turned : TexCoord; float4 position : SV_POSITION; float pair[2] : TEXCOORD1; };
Output main(Input input, out int bone : BONE) {
    Output output;
    output.position = float4(input.position, 1);
    output.turned = mul(input.skin.turn, input.position.xy);
    output.pair[0] = input.skin.turn._11;
    output.pair[1] = input.skin.turn._22;
    bone = -input.skin.bone;
    return output;
}
