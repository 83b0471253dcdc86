//! Gives a buffer one layout on every target.

use prismc_abi::layout::{Layouts, Rule};
use prismc_abi::{ObjectKind, ResourceFlags, StructId, Type, TypeId, Types};
use prismc_base::{Diagnostics, Id, Interner, Span, Symbol};
use rustc_hash::FxHashSet;

use super::Adapter;
use crate::{Api, Declared, Layout};

/// The first member that two rules place differently.
struct Difference {
    name: Symbol,
    span: Span,
    what: &'static str,
    bytes: [u32; 2],
}

impl Adapter<'_> {
    /// The rule that the output follows for this kind of buffer.
    pub(super) fn rule_for(&self, kind: ObjectKind) -> Rule {
        let [uniform, storage] = match self.rules.engine.profile.layout {
            Layout::Std140 => [Rule::Std140, Rule::Std430],
            Layout::Native | Layout::Direct3d if self.has_registers => return hlsl_rule(kind),
            Layout::Direct3d if self.rules.api != Api::Vulkan => [Rule::Std140, Rule::Std430],
            _ => [Rule::RelaxedStd140, Rule::RelaxedStd430],
        };
        if kind == ObjectKind::ConstantBuffer { uniform } else { storage }
    }

    pub(super) fn unify_layouts(&mut self, declared: &[Declared], symbols: &Interner, sink: &mut Diagnostics) {
        let profile = &self.rules.engine.profile;
        if profile.layout == Layout::Native {
            return;
        }
        // Every buffer is compared before any struct is changed, as two may share one.
        let (mut layouts, mut uniforms) = (Layouts::default(), Vec::new());
        layouts.reset(self.declarations(symbols));
        for (id, resource) in self.resources.iter().take(declared.len()) {
            let Some(object) = self.types.object(self.types.innermost(resource.ty).0) else { continue };
            let is_uniform = object.kind == ObjectKind::ConstantBuffer;
            if !(is_uniform || object.kind.is_structured()) || !declared[id.index()].is_used {
                continue;
            }
            let is_pushed = resource.flags.contains(ResourceFlags::PUSH_CONSTANT);
            let rule = if is_pushed { Rule::RelaxedStd430 } else { self.rule_for(object.kind) };
            let whole = if is_uniform { object.element } else { self.types.array(object.element, 2) };
            let mut comparison = Comparison::new(&self.types, &mut layouts, [hlsl_rule(object.kind), rule]);
            let Some(Difference { name, span, what, bytes }) = comparison.first(whole, resource.name, resource.span)
            else {
                continue;
            };
            let (name, engine, [hlsl, other]) = (symbols.text(name), &profile.name, bytes);
            if profile.layout == Layout::Direct3d {
                let message =
                    format!("the {what} of `{name}` is {hlsl} in HLSL but {other} on {}", self.rules.api.name());
                sink.error("engine-layout", span, message)
                    .help(format!("{engine} gives every backend the same bytes; pad or reorder the members"));
            } else {
                let message = format!("the {what} of `{name}` is {hlsl} in HLSL but {other} in {}", rule_name(rule));
                sink.warning("engine-layout", span, message)
                    .help(format!("under {engine} it is {other} on every target; pad or reorder the members to agree"));
                uniforms.extend(is_uniform.then_some((resource.name, resource.span, whole)));
            }
        }
        if self.has_registers {
            self.pin_uniforms(&uniforms, symbols, sink);
        }
    }

    /// Makes Direct3D follow the portable rule, by giving each member its offset as `packoffset` would.
    fn pin_uniforms(&mut self, buffers: &[(Symbol, Span, TypeId)], symbols: &Interner, sink: &mut Diagnostics) {
        let (rule, mut layouts) = (self.rule_for(ObjectKind::ConstantBuffer), Layouts::default());
        layouts.reset(self.declarations(symbols));
        let (mut pending, mut seen): (Vec<_>, FxHashSet<StructId>) =
            (buffers.iter().map(|buffer| buffer.2).collect(), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let ty = self.types.innermost(ty).0;
            if let Type::Struct(id) = self.types.get(ty)
                && seen.insert(id)
            {
                let offsets = layouts.offsets(&self.types, ty, rule).to_vec();
                for (field, offset) in self.types.structs[id].fields.iter_mut().zip(offsets) {
                    field.qualifiers.pack_offset = Some(offset);
                    pending.push(field.ty);
                }
            }
        }
        layouts.reset(self.declarations(symbols));
        for &(name, span, ty) in buffers {
            if let Some(left) =
                Comparison::new(&self.types, &mut layouts, [Rule::D3dConstant, rule]).first(ty, name, span)
            {
                let message =
                    format!("Direct3D cannot lay out `{}` as {} does", symbols.text(left.name), rule_name(rule));
                sink.error("engine-layout", left.span, message).help("use a vector for a matrix of one row or column");
            }
        }
    }
}

struct Comparison<'a> {
    types: &'a Types,
    layouts: &'a mut Layouts,
    rules: [Rule; 2],
    /// Each struct is compared once, however often it is nested.
    seen: FxHashSet<StructId>,
}

impl<'a> Comparison<'a> {
    fn new(types: &'a Types, layouts: &'a mut Layouts, rules: [Rule; 2]) -> Self {
        Self { types, layouts, rules, seen: FxHashSet::default() }
    }

    fn first(&mut self, ty: TypeId, name: Symbol, span: Span) -> Option<Difference> {
        let (types, rules) = (self.types, self.rules);
        let differing = |name, span, what, bytes: [u32; 2]| {
            (bytes[0] != bytes[1]).then_some(Difference { name, span, what, bytes })
        };
        match types.get(ty) {
            Type::Array { element, length } => self.first(element, name, span).or_else(|| {
                let strides = rules.map(|rule| self.layouts.stride(types, element, rule));
                differing(name, span, "stride", strides).filter(|_| length != 1)
            }),
            Type::Struct(id) if self.seen.insert(id) => types.fields(ty).iter().enumerate().find_map(|(at, field)| {
                let offsets = rules.map(|rule| self.layouts.offsets(types, ty, rule)[at]);
                differing(field.name, field.span, "offset", offsets)
                    .or_else(|| self.first(field.ty, field.name, field.span))
            }),
            Type::Numeric(numeric) if ty.is_matrix() => {
                let strides = rules.map(|rule| rule.strides(ty));
                let rows = differing(name, span, "row stride", strides.map(|strides| strides.row));
                let columns = differing(name, span, "column stride", strides.map(|strides| strides.column));
                rows.filter(|_| numeric.shape.rows() > 1).or(columns.filter(|_| numeric.shape.columns() > 1))
            }
            _ => None,
        }
    }
}

fn hlsl_rule(kind: ObjectKind) -> Rule {
    if kind.is_structured() { Rule::D3dStructured } else { Rule::D3dConstant }
}

fn rule_name(rule: Rule) -> &'static str {
    if matches!(rule, Rule::Std140 | Rule::RelaxedStd140) { "std140" } else { "std430" }
}
