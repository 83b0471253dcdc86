//! Gives a module from another compiler the bindings of an engine that numbers them by class.

use prismc_abi::{Shape, VulkanBinding};
use prismc_base::{Diagnostics, Span};
use prismc_compiler::Failure;
use prismc_compiler::reflection::Resource;
use prismc_engine::{Api, Declared, Engine, Placement, Rules};
use prismc_formats::SourceKind;
use rspirv::spirv::Word;
use rustc_hash::FxHashMap;

use super::Program;
use super::slots::blame_use;
use crate::job::Job;
use crate::module::Descriptor;

impl Program {
    pub(super) fn follow(&mut self, job: &Job<'_>, engine: &Engine) -> Result<(), Failure> {
        let has_samplers = self.descriptors.iter().any(|it| it.resource.kind.is_sampler());
        // WGSL cannot write a sampler at its texture's binding.
        let engine = Engine { remap: engine.remap || (job.kind == SourceKind::Wgsl && has_samplers), ..engine.clone() };
        let rules = engine.rules(job.settings.api(), self.module.entry().stage);
        let rules = rules.map_err(|message| Failure::error("engine-stage", message))?;
        self.check_interface(rules)?;
        let mut declared = self.declared(rules)?;
        let mut reports = Diagnostics::default();
        let placements = rules.place(&mut declared, &mut reports);
        let mut errors = reports.iter().map(|report| {
            let mut error = self.refuse(report.span.start as usize, report.code, report.message.clone());
            error.diagnostics[0].help.clone_from(&report.help);
            error
        });
        if let Some(mut failure) = errors.next() {
            failure.diagnostics.extend(errors.flat_map(|other| other.diagnostics));
            return Err(failure);
        }
        self.rebind(&declared, &placements);
        Ok(())
    }

    fn check_interface(&self, rules: Rules<'_>) -> Result<(), Failure> {
        let entry = &self.reflection.entry_points[0];
        let sides = [(true, &entry.inputs), (false, &entry.outputs)];
        let excess = sides.into_iter().find_map(|(is_input, varyings)| {
            let ends = varyings.iter().filter_map(|it| {
                let vectors = if matches!(it.ty.shape, Shape::Matrix(..)) { it.ty.shape.columns() } else { 1 };
                Some(it.location?.saturating_add(it.count.saturating_mul(vectors)))
            });
            rules.check_locations(is_input, ends.max()?).err()
        });
        excess.map_or(Ok(()), |message| Err(Failure::error("engine-limit", message)))
    }

    /// One for each descriptor, whose span is that descriptor's position.
    fn declared(&self, rules: Rules<'_>) -> Result<Vec<Declared>, Failure> {
        let describe = |(at, descriptor): (usize, &Descriptor)| {
            let Resource { ref name, kind, access, set, binding, count, is_used, .. } = descriptor.resource;
            Declared {
                name: name.clone(),
                span: Span::new(at as u32, at as u32),
                kind,
                access,
                count,
                is_used,
                is_push_constant: descriptor.is_push_constant,
                register: None,
                binding: Some(VulkanBinding { binding, set: Some(set) }),
                sampler: descriptor.sampler.as_ref().map(|_| at),
            }
        };
        let mut declared: Vec<_> = self.descriptors.iter().enumerate().map(describe).collect();
        if let Some(at) = declared.iter().position(|it| it.count > 1 && it.is_used && rules.api == Api::Vulkan) {
            let (name, engine) = (&declared[at].name, &rules.engine.profile.name);
            let message = format!("{engine} binds each element of `{name}` apart, and only HLSL's arrays are split");
            return Err(self.refuse(at, "engine-resource", message));
        }
        let positions: FxHashMap<Word, usize> = self.descriptors.iter().map(|it| it.variable).zip(0..).collect();
        for pair in self.module.sampler_pairs() {
            let [Some(&texture), Some(&sampler)] = pair.map(|variable| positions.get(&variable)) else { continue };
            if declared[texture].sampler.replace(sampler).is_some_and(|other| other != sampler) {
                let message = format!("`{}` is used with two samplers", declared[texture].name);
                return Err(self.refuse(texture, "engine-sampler", message));
            }
        }
        Ok(declared)
    }

    fn rebind(&mut self, declared: &[Declared], placements: &[Placement]) {
        let old = std::mem::take(&mut self.descriptors);
        let (mut is_kept, mut copies) = (vec![false; old.len()], FxHashMap::default());
        for (at, placement) in placements.iter().enumerate() {
            let Placement::At(slot) = placement else { continue };
            let first = self.descriptors.len();
            self.descriptors.push(old[at].clone());
            is_kept[at] = true;
            if let Some(sampler) = declared[at].sampler.filter(|&sampler| sampler != at) {
                let own = self.descriptors.push_mut(old[sampler].clone());
                if std::mem::replace(&mut is_kept[sampler], true) {
                    own.resource.name += &format!("_{}", declared[at].name);
                    own.variable = self.module.copy_variable(own.variable, own.resource.name.clone());
                }
                copies.insert(old[at].variable, own.variable);
            }
            for resource in self.descriptors[first..].iter_mut().flat_map(Descriptor::resources) {
                (resource.set, resource.binding) = (slot.set, slot.binding);
                resource.is_combined = declared[at].sampler.is_some();
            }
        }
        self.module.sample_through(&copies);
        let dropped = old.iter().zip(is_kept).filter(|(descriptor, is_kept)| !is_kept && !descriptor.resource.is_used);
        self.module.remove_variables(&dropped.map(|(descriptor, _)| descriptor.variable).collect());
        self.bind(|descriptor| descriptor.resource.set);
    }

    fn refuse(&self, descriptor: usize, code: &'static str, message: String) -> Failure {
        let mut failure = blame_use(&self.module, message, &self.descriptors[descriptor]);
        failure.diagnostics[0].code = code;
        failure
    }
}
