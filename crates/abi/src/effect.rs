//! What an effect file says besides code: its parameters, techniques, passes, states and annotations.

use crate::Stage;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// In declaration order: uniforms, resources and state objects.
    pub parameters: Vec<Parameter>,
    pub techniques: Vec<Technique>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// As HLSL spells it, with any array sizes.
    pub ty: String,
    pub semantic: Option<String>,
    pub annotations: Vec<Annotation>,
    /// For a value, the constant buffer that holds it and its offset there, in bytes.
    pub place: Option<(String, u32)>,
    /// The initialiser, if it is a constant.
    pub default: Option<Value>,
    /// Those of a sampler or another state object.
    pub states: Vec<State>,
    /// For a sampler that `tex2D` and its kin can use, the name of the texture resource that they read.
    pub texture: Option<String>,
    /// In a stitched effect, the instance that declares it and its name in that fragment.
    pub origin: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub name: String,
    pub ty: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Every component in initialiser order, so a matrix by rows. `true` is 1.
    Numbers(Vec<f64>),
    Text(String),
}

/// `Name[index] = value;`, or `Name(value);`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub name: String,
    pub index: Option<u32>,
    /// As written after preprocessing, without brackets around the whole.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Technique {
    /// Its number if it has no name, as has a pass.
    pub name: String,
    /// The `fxgroup` around it.
    pub group: Option<String>,
    pub annotations: Vec<Annotation>,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub name: String,
    pub annotations: Vec<Annotation>,
    /// Those that set shaders are in `shaders` instead, unless they set none or pick one at run time.
    pub states: Vec<State>,
    /// In pipeline order. A stage that is picked from an array at run time has one for each element.
    pub shaders: Vec<PassShader>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassShader {
    pub stage: Stage,
    pub entry: String,
    /// As written: `ps_2_0`.
    pub profile: String,
    /// Its index in the array that the stage is picked from.
    pub element: Option<u32>,
    /// The arguments of `ConstructGSWithSO` after the shader.
    pub stream_output: Option<String>,
}
