//! Direct3D 9's texture functions.

use prismc_abi::ObjectKind::{self, Texture1D, Texture2D, Texture3D, TextureCube};

use super::row::*;
use super::{Intrinsic, LegacySampling as How};

pub const SAMPLING: &[Row] = &[
    tex("tex1D", Texture1D, How::Plain, &[SAMPLER, FLOAT]),
    tex("tex1D", Texture1D, How::Gradient, &[SAMPLER, FLOAT, FLOAT, FLOAT]),
    tex("tex1Dgrad", Texture1D, How::Gradient, &[SAMPLER, FLOAT, FLOAT, FLOAT]),
    tex("tex1Dbias", Texture1D, How::Bias, PACKED),
    tex("tex1Dlod", Texture1D, How::Level, PACKED),
    tex("tex1Dproj", Texture1D, How::Projected, PACKED),
    tex("tex2D", Texture2D, How::Plain, &[SAMPLER, FLOAT2]),
    tex("tex2D", Texture2D, How::Gradient, &[SAMPLER, FLOAT2, FLOAT2, FLOAT2]),
    tex("tex2Dgrad", Texture2D, How::Gradient, &[SAMPLER, FLOAT2, FLOAT2, FLOAT2]),
    tex("tex2Dbias", Texture2D, How::Bias, PACKED),
    tex("tex2Dlod", Texture2D, How::Level, PACKED),
    tex("tex2Dproj", Texture2D, How::Projected, PACKED),
    tex("tex3D", Texture3D, How::Plain, &[SAMPLER, FLOAT3]),
    tex("tex3D", Texture3D, How::Gradient, &[SAMPLER, FLOAT3, FLOAT3, FLOAT3]),
    tex("tex3Dgrad", Texture3D, How::Gradient, &[SAMPLER, FLOAT3, FLOAT3, FLOAT3]),
    tex("tex3Dbias", Texture3D, How::Bias, PACKED),
    tex("tex3Dlod", Texture3D, How::Level, PACKED),
    tex("tex3Dproj", Texture3D, How::Projected, PACKED),
    tex("texCUBE", TextureCube, How::Plain, &[SAMPLER, FLOAT3]),
    tex("texCUBE", TextureCube, How::Gradient, &[SAMPLER, FLOAT3, FLOAT3, FLOAT3]),
    tex("texCUBEgrad", TextureCube, How::Gradient, &[SAMPLER, FLOAT3, FLOAT3, FLOAT3]),
    tex("texCUBEbias", TextureCube, How::Bias, PACKED),
    tex("texCUBElod", TextureCube, How::Level, PACKED),
    tex("texCUBEproj", TextureCube, How::Projected, PACKED),
];

const SAMPLER: Parameter = takes(Slot::Object(ObjectKind::SamplerState));
/// Coordinates with the bias, the level or the divisor in `w`.
const PACKED: &[Parameter] = &[SAMPLER, FLOAT4];

const fn tex(name: &'static str, kind: ObjectKind, how: How, parameters: &'static [Parameter]) -> Row {
    row(name, Intrinsic::LegacySample(kind, how), parameters, FLOAT4)
}
