// Rule 12: vk::offset places a member, and `register(cN)` places loose globals.
//@ has: member moved Offset=48
//@ has: member placed Offset=80
//@ has: member unplaced Offset=96
//@ has: member low Offset=16
#include "../case.hlsli"

struct Moved { float first; [[vk::offset(48)]] float moved; };
ConstantBuffer<Moved> values : register(b1);
float4 unplaced;
float4 placed : register(c5);
float low : register(c1);
MAIN { put(values.moved + unplaced + placed + low); }
