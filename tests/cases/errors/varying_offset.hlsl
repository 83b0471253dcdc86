// Rule 63: a sample's offset must be a constant.
//@ dxc differs: its message has no line
#include "../case.hlsli"

Texture2D image;
SamplerState repeat;
MAIN { put(image.SampleLevel(repeat, 0.5, 0, I(int2(1, 1)))); } //! error
