// Rule 43: a semantic on a struct renumbers its members.
//@ run: -T vs_6_0 -fspv-reflect
//@ has: OpVariable Input Location=0 UserSemantic=OUTER3
//@ has: OpVariable Input Location=1 UserSemantic=OUTER4
struct Pair { float4 a : INNER0; float4 b : INNER7; };
float4 main(Pair pair : OUTER3) : SV_Position { return pair.a + pair.b; }
