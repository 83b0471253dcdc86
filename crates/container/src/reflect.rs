//! Reflection from the signatures and bindings that a writer has used.

use prismc_abi::Declarations;
use prismc_abi::layout::{Layouts, Rule};
use prismc_abi::reflection::{self, Reflection};
use prismc_ir::EntryPoint;

use crate::{Bindings, Signatures};

pub fn reflect<'a>(
    entries: impl IntoIterator<Item = (&'a EntryPoint, &'a Signatures)>,
    bindings: &Bindings,
    declarations: Declarations,
    layouts: &mut Layouts,
) -> Reflection {
    let entry_points = entries.into_iter().map(|(entry, signatures)| {
        let register = |id| signatures.position(id).and_then(|(kind, at)| signatures.list(kind)[at as usize].place);
        let elements = entry.elements.iter().map(|(id, element)| (element, register(id).map(|place| place.row.into())));
        let name = declarations.symbols.text(entry.name);
        reflection::EntryPoint::new(declarations, name, entry.stage, entry.attributes.threads, elements)
    });
    let resources = bindings.list().iter().filter_map(|binding| {
        let rule = if binding.object.kind.is_structured() { Rule::D3dStructured } else { Rule::D3dConstant };
        reflection::Resource::new(declarations, layouts, binding.resource, rule, (binding.space, binding.first))
    });
    let mut reflection =
        Reflection { entry_points: entry_points.collect(), resources: resources.collect(), ..Reflection::default() };
    reflection.sort();
    reflection
}
