// Outside FXC's dialect, `uniform` means nothing on a parameter whose members have semantics.
//@ run: -T vs_6_0
//@ has: OpVariable in.var.SCALE Location=1
struct Extra { float scale : SCALE; };
float4 main(float4 position : POSITION, uniform Extra extra) : SV_Position { return position * extra.scale; }
