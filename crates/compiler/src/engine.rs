//! Engine profiles, which choose the bindings, layouts and conventions of a job.

pub use prismc_engine::{
    Api, Backend, Class, Counts, Engine, Layout, MetalSlot, Profile, Sets, Slot, StageRules, TableEntry, class_slots,
    metal_slots,
};

use std::borrow::Cow;

use crate::spirv::BufferLayout;
use crate::{Diagnostic, Entry, Options, Severity, ShaderModel, Target};

impl Options {
    /// The backend of the engine that the output is for.
    pub fn api(&self) -> Api {
        self.engine.as_ref().and_then(|engine| engine.api).unwrap_or(match self.target {
            Target::Spirv => Api::Vulkan,
            Target::Dxil => Api::D3d12,
            Target::Dxbc => Api::D3d11,
        })
    }

    /// With the macros and settings that the engine's backend implies.
    pub fn with_engine_settings(&self) -> Result<Cow<'_, Self>, Box<Diagnostic>> {
        let Some(engine) = &self.engine else { return Ok(Cow::Borrowed(self)) };
        let refuse = |message| Box::new(Diagnostic::new(Severity::Error, "engine-backend", message));
        let (profile, api) = (&engine.profile, self.api());
        if self.entry == Entry::Library {
            return Err(refuse(format!("{} loads single entry points, not libraries", profile.name)));
        }
        let (backend, mut options) = (profile.backend(api).map_err(refuse)?, self.clone());
        options.defines.extend(backend.define.clone());
        if self.target == Target::Dxbc {
            options.model = self.model.or(backend.model.map(|(major, minor)| ShaderModel(major, minor)));
        }
        let spirv = &mut options.spirv;
        spirv.entry_point_name = spirv.entry_point_name.take().or_else(|| backend.entry.clone());
        spirv.invert_y |= backend.invert_y;
        spirv.layout = match profile.layout {
            Layout::Native => spirv.layout,
            Layout::Std140 => BufferLayout::Gl,
            Layout::Direct3d if api != Api::Vulkan => BufferLayout::Gl,
            Layout::Relaxed | Layout::Direct3d => BufferLayout::Relaxed,
        };
        if !profile.classes.is_empty() {
            spirv.preserve_bindings = true;
            spirv.preserve_interface |= !engine.cull;
        }
        spirv.bindings.flatten_arrays |= !(profile.classes.is_empty() && backend.bindings.is_empty());
        Ok(Cow::Owned(options))
    }
}
