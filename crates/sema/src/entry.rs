//! Finding entry points, and the rules for their attributes.

use std::mem::discriminant;

use prismc_abi::{ShaderModel, Stage};
use prismc_base::Span;

use crate::attribute::Attribute;
use crate::parser::Parser;
use crate::scope::{Entity, ScopeId, Wanted};
use crate::tree::FunctionId;

impl Parser<'_> {
    /// `named_at` is where the source names it, if it does.
    pub fn find_entry_at(&mut self, name: &str, named_at: Span) -> Option<FunctionId> {
        let defined = self.defined_functions(name);
        if let [first, second, ..] = defined[..] {
            let (span, other) = (self.program.functions[first].span, self.program.functions[second].span);
            report!(self, "entry-point", span, "the entry point `{name}` is overloaded")
                .label(other, "also defined here");
            return None;
        }
        if defined.is_empty() && !self.diagnostics.has_errors() {
            let (symbol, message) =
                (self.intern(name), format!("cannot find the entry point `{}`", name.escape_debug()));
            self.unknown("entry-point", (symbol, named_at), message, |parser| {
                parser.program.functions.iter().map(|(_, function)| parser.text(function.name)).collect()
            });
        }
        defined.first().copied().filter(|&entry| self.need_parameters(entry).is_ok())
    }

    /// The functions with bodies that a name such as `N::f` denotes, latest first.
    fn defined_functions(&mut self, name: &str) -> smallvec::SmallVec<[FunctionId; 2]> {
        self.seek(u32::MAX);
        let found = name.split("::").try_fold(Entity::Namespace(ScopeId::GLOBAL), |outer, segment| {
            let symbol = self.interner.get(segment).filter(|symbol| (symbol.0 as usize) < self.tables.slots.len())?;
            let Entity::Namespace(scope) = outer else { return None };
            self.lookup_in(scope, symbol, Wanted::Anything)
        });
        let Some(Entity::Overloads(latest)) = found else { return smallvec::SmallVec::new() };
        let defined = self.chain(latest).filter_map(|(_, binding)| match binding.entity {
            Entity::Function(id) if self.tables.callables[id].body_at.is_some() => Some(id),
            _ => None,
        });
        defined.collect()
    }

    pub fn find_patch_constants(&mut self, entry: FunctionId) -> Option<FunctionId> {
        let (name, span) = self.tables.callables[entry].patch_constants?;
        let stage = self.program.functions[entry].attributes.as_ref().and_then(|it| it.stage).or(self.options.stage);
        if stage.is_some_and(|stage| stage != Stage::Hull) {
            return None;
        }
        let text = self.text(name).to_owned();
        let found = self.defined_functions(&text).first().copied();
        if found.is_none() {
            report!(self, "undeclared", span, "cannot find the patch constant function `{}`", text.escape_debug());
        }
        found
    }

    /// Reports attributes of a function that contradict one another.
    pub fn check_stage_attributes(&mut self, attributes: &[(Attribute, Span)]) {
        for (index, &(attribute, span)) in attributes.iter().enumerate() {
            let is_exclusive =
                matches!(attribute, Attribute::Stage(_) | Attribute::WaveSize(_) | Attribute::Threads(_));
            let earlier =
                attributes[..index].iter().rfind(|(other, _)| discriminant(other) == discriminant(&attribute));
            if let Some(&(_, earlier)) = earlier.filter(|(other, _)| is_exclusive && *other != attribute) {
                report!(self, "attribute", span, "this attribute contradicts an earlier one")
                    .label(earlier, "given here");
            }
        }
    }

    /// Reports attributes of an entry point that the profile does not allow.
    pub fn check_against_profile(&mut self, entry: FunctionId) {
        let function = &self.program.functions[entry];
        let Some(attributes) = &function.attributes else { return };
        let (span, wave_size) = (function.span, attributes.wave_size);
        if let Some((declared, wanted)) =
            attributes.stage.zip(self.options.stage).filter(|(declared, wanted)| declared != wanted)
        {
            report!(
                self,
                "attribute",
                span,
                "this is declared a {} shader, but compiled as a {} shader",
                declared.name(),
                wanted.name()
            );
        }
        let needed =
            wave_size.map(|[_, greatest, _]| if greatest == 0 { ShaderModel(6, 6) } else { ShaderModel(6, 8) });
        if let Some(ShaderModel(major, minor)) = needed.filter(|&needed| self.options.model < needed) {
            report!(self, "shader-model", span, "this form of `WaveSize` needs shader model {major}.{minor}");
        }
    }
}
