//! Engine profiles: the bindings, layouts and interfaces that an engine expects of a shader.
//!
//! - A [`Profile`] is data. Nothing else here names an engine.
//! - [`Rules::place`] decides every binding from a neutral list of resources, so all source languages share its rules.
//! - For HLSL, [`hlsl`] rewrites declarations and IR before a writer runs, and the writers know nothing of profiles.

mod class;
pub mod hlsl;
mod placement;
mod profile;

use std::sync::Arc;

use prismc_abi::Stage;

pub use class::{Class, Counts, MetalSlot, class_slots, metal_slots};
pub use placement::{Declared, Placement};
pub use profile::{Api, Backend, Layout, Profile, Sets, Slot, StageRules, TableEntry};

/// A profile, and how to apply it.
#[derive(Clone, Debug, PartialEq)]
pub struct Engine {
    pub profile: Arc<Profile>,
    /// `None` follows the output format. Set it when SPIR-V is on its way to another language.
    pub api: Option<Api>,
    /// Renumbers written bindings that do not suit the engine, instead of refusing them.
    pub remap: bool,
    /// Gives no slot to a resource that the entry point does not use.
    pub cull: bool,
}

impl Engine {
    pub fn new(profile: Profile) -> Self {
        Self { profile: Arc::new(profile), api: None, remap: false, cull: false }
    }

    /// SDL 3's GPU interface.
    pub fn sdl3() -> Self {
        Self::new(Profile::built_in("sdl3").expect("the profile is built in"))
    }

    /// The rules for one stage on one backend, or a message that says which of them the engine lacks.
    pub fn rules(&self, api: Api, stage: Stage) -> Result<Rules<'_>, String> {
        Ok(Rules {
            engine: self,
            api,
            stage,
            backend: self.profile.backend(api)?,
            stage_rules: self.profile.stage(stage)?,
        })
    }
}

/// What a profile says of one stage on one backend.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub engine: &'a Engine,
    pub api: Api,
    pub stage: Stage,
    pub backend: &'a Backend,
    pub stage_rules: &'a StageRules,
}

impl Rules<'_> {
    /// Refuses an input or an output whose locations reach up to `end`, if the stage has fewer.
    pub fn check_locations(self, is_input: bool, end: u32) -> Result<(), String> {
        let StageRules { most_inputs, most_outputs, .. } = *self.stage_rules;
        match if is_input { (most_inputs, "inputs") } else { (most_outputs, "outputs") } {
            (Some(most), what) if end > most => {
                Err(format!("{} allows a {} shader {most} {what}", self.engine.profile.name, self.stage.name()))
            }
            _ => Ok(()),
        }
    }
}
