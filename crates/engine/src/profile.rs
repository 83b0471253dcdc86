//! Profiles as data. The built-in ones are the JSON files of this crate, and a project's own are read the same way.

use std::collections::BTreeMap;

use prismc_abi::Stage;
use serde::Deserialize;
use serde_json::Value;

use crate::Class;
use crate::placement::parse_register;

const BUILT_IN: [(&str, &str); 3] = [
    ("sdl3", include_str!("../profiles/sdl3.json")),
    ("sleak", include_str!("../profiles/sleak.json")),
    ("spark", include_str!("../profiles/spark.json")),
];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub name: String,
    /// By [`Stage::name`]. When empty, every stage is allowed; likewise the backends.
    pub stages: BTreeMap<String, StageRules>,
    pub backends: BTreeMap<Api, Backend>,
    /// The most resources of each class in a stage. With any, bindings are numbered by class.
    pub classes: BTreeMap<Class, u32>,
    /// The semantic of the vertex attribute at each location. When empty, locations follow the source.
    pub attributes: Vec<String>,
    pub layout: Layout,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StageRules {
    /// The function that holds this stage in a source with several.
    pub entry: Option<String>,
    pub sets: Sets,
    /// Counted in locations.
    pub most_inputs: Option<u32>,
    pub most_outputs: Option<u32>,
}

/// The descriptor set, and register space, of each group of classes that a stage has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sets {
    pub read: Option<u32>,
    pub write: Option<u32>,
    pub uniform: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    D3d11,
    D3d12,
    Vulkan,
    OpenGl,
    Metal,
    WebGpu,
}

/// Where the members of buffers lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Each target's own rules.
    #[default]
    Native,
    /// std140, and std430 for storage, on every target.
    Std140,
    /// The same on every target, but a vector is aligned as its scalar, as in DXC's SPIR-V.
    Relaxed,
    /// Direct3D's. A buffer that another target would lay out differently is an error there.
    Direct3d,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Backend {
    /// A macro that is 1 on this backend.
    pub define: Option<String>,
    /// The shader model, unless the caller chooses one.
    pub model: Option<(u8, u8)>,
    /// The name of the entry point in SPIR-V.
    pub entry: Option<String>,
    pub invert_y: bool,
    /// Direct3D: every input and output that is no system value gets this semantic, with its location as the index.
    pub semantic: Option<String>,
    /// The engine binds structured buffers through raw views.
    pub raw_buffers: bool,
    /// By register, such as `b0`. With any, a resource in use must have one of them.
    pub bindings: BTreeMap<String, TableEntry>,
    /// Slots that the engine fills and that no register stands for.
    pub other_slots: Vec<Slot>,
    /// The ending of a file of HLSL text that holds every stage.
    pub text: Option<String>,
    /// By stage, the ending of the file that the engine loads.
    pub files: BTreeMap<String, String>,
    /// By stage, the ending of a handwritten source of that file.
    pub sources: BTreeMap<String, String>,
}

/// Where a register goes on a backend.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(
    rename_all = "lowercase",
    expecting = "a binding must be \"same\", \"push\", or an object with `set` and `binding`"
)]
pub enum TableEntry {
    /// Its own number, in set 0.
    Same,
    /// Vulkan's push constants.
    Push,
    #[serde(untagged)]
    At(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl Profile {
    pub fn built_in(name: &str) -> Result<Self, String> {
        serde_json::from_str(built_in_text(name)?).map_err(|error| error.to_string())
    }

    /// Reads a project's profile: [`from_value`](Self::from_value) of JSON text.
    pub fn from_json(text: &str) -> Result<Self, String> {
        Self::from_value(serde_json::from_str(text).map_err(|error| error.to_string())?)
    }

    /// With the key `base`, the rest is a JSON merge patch (RFC 7386) of the built-in profile of that name.
    pub fn from_value(mut changes: Value) -> Result<Self, String> {
        let base = changes.as_object_mut().ok_or("a profile must be an object")?.remove("base");
        let base = base.as_ref().map_or(Some("spark"), Value::as_str).ok_or("`base` must name a profile")?;
        let mut whole = serde_json::from_str(built_in_text(base)?).map_err(|error| error.to_string())?;
        merge(&mut whole, changes);
        let profile: Self = serde_path_to_error::deserialize(whole).map_err(|error| error.to_string())?;
        profile.check().map(|()| profile)
    }

    pub fn backend(&self, api: Api) -> Result<&Backend, String> {
        static ANY: Backend = Backend {
            define: None,
            model: None,
            entry: None,
            invert_y: false,
            semantic: None,
            raw_buffers: false,
            bindings: BTreeMap::new(),
            other_slots: Vec::new(),
            text: None,
            files: BTreeMap::new(),
            sources: BTreeMap::new(),
        };
        let known = || self.backends.keys().map(|api| api.name()).collect::<Vec<_>>().join(", ");
        (self.backends.get(&api).or(self.backends.is_empty().then_some(&ANY)))
            .ok_or_else(|| format!("{} has no {} backend; it has {}", self.name, api.name(), known()))
    }

    pub fn stage(&self, stage: Stage) -> Result<&StageRules, String> {
        const NO_SETS: Sets = Sets { read: None, write: None, uniform: None };
        static ANY: StageRules = StageRules { entry: None, sets: NO_SETS, most_inputs: None, most_outputs: None };
        (self.stages.get(stage.name()).or(self.stages.is_empty().then_some(&ANY)))
            .ok_or_else(|| format!("{} has no {} stage", self.name, stage.name()))
    }

    /// The stages that have a named entry point, in pipeline order.
    pub fn entries(&self) -> impl Iterator<Item = (Stage, &str)> {
        Stage::ALL.into_iter().filter_map(|stage| Some((stage, self.stages.get(stage.name())?.entry.as_deref()?)))
    }

    fn check(&self) -> Result<(), String> {
        let by_stage = || self.backends.values().flat_map(|backend| backend.files.iter().chain(&backend.sources));
        let mut stages = self.stages.keys().chain(by_stage().map(|(stage, _)| stage));
        if let Some(name) = stages.find(|&name| Stage::ALL.iter().all(|stage| stage.name() != name)) {
            return Err(format!("`{name}` is not a stage"));
        }
        let texts = self.backends.values().filter_map(|backend| backend.text.as_ref());
        if let Some(ending) = texts.chain(by_stage().map(|(_, ending)| ending)).find(|it| it.contains(['/', '\\'])) {
            return Err(format!("the file ending `{ending}` names a folder"));
        }
        for (api, backend) in &self.backends {
            for (register, &entry) in &backend.bindings {
                parse_register(register).ok_or_else(|| format!("`{register}` is not a register"))?;
                let is_possible = match entry {
                    TableEntry::Same => true,
                    TableEntry::Push => *api == Api::Vulkan && register.starts_with('b'),
                    TableEntry::At(_) => !api.is_direct3d(),
                };
                if !is_possible {
                    return Err(format!("`{register}` cannot be bound that way on {}", api.name()));
                }
            }
        }
        Ok(())
    }
}

impl Api {
    pub const ALL: [Self; 6] = [Self::D3d11, Self::D3d12, Self::Vulkan, Self::OpenGl, Self::Metal, Self::WebGpu];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        ["d3d11", "d3d12", "vulkan", "opengl", "metal", "webgpu"][self as usize]
    }

    pub fn is_direct3d(self) -> bool {
        matches!(self, Self::D3d11 | Self::D3d12)
    }
}

fn built_in_text(name: &str) -> Result<&'static str, String> {
    let names = || BUILT_IN.map(|row| row.0).join(", ");
    (BUILT_IN.iter().find(|row| row.0 == name).map(|row| row.1))
        .ok_or_else(|| format!("unknown engine `{name}`; expected one of: {}", names()))
}

fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                match value {
                    Value::Null => _ = target.remove(&key),
                    value => merge(target.entry(key).or_insert(Value::Null), value),
                }
            }
        }
        (target, patch) => *target = patch,
    }
}
