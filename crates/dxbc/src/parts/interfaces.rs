//! The `IFCE` part, by which the runtime finds the tables and the data of the objects that the host binds.

use prismc_abi::Declarations;
use prismc_container::Bytes;

use super::{FILLER, halves};
use crate::resources::Resources;

const HEADER_WORDS: usize = 9;
const SLOT_WORDS: usize = 4;
const CLASS_WORDS: usize = 3;
const INSTANCE_WORDS: usize = 4;
/// The first texture and sampler of an object that has none.
const NO_OBJECTS: u32 = u32::MAX;

/// The records come first, and then the lists and names that they point to.
pub fn write_interfaces(out: &mut Vec<u8>, declarations: Declarations, resources: &Resources) {
    let (Declarations { types, symbols, .. }, linkage) = (declarations, &resources.linkage);
    let classes_at = HEADER_WORDS + SLOT_WORDS * linkage.slots.len();
    let instances_at = classes_at + CLASS_WORDS * linkage.classes.len();
    let rest_at = instances_at + INSTANCE_WORDS * linkage.instances.len();
    let mut rest = Vec::new();
    let mut add = |bytes: &mut dyn Iterator<Item = u8>| {
        let at = 4 * rest_at + rest.len();
        rest.extend(bytes);
        rest.align_from(0, FILLER);
        at as u32
    };
    let text = |name| symbols.text(name).bytes().chain([0]);

    out.words(&[linkage.instances.len(), linkage.classes.len(), linkage.slots.len()].map(|count| count as u32));
    out.word(linkage.slot_count());
    out.words(&[instances_at, classes_at, HEADER_WORDS, 0, 0].map(|words| 4 * words as u32));
    for slots in &linkage.slots {
        let classes = add(&mut slots.classes.iter().flat_map(|&id| (id as u16).to_le_bytes()));
        let tables = add(&mut slots.tables().flat_map(u32::to_le_bytes));
        out.words(&[slots.count, slots.classes.len() as u32, classes, tables]);
    }
    for (&class, &stride) in linkage.classes.iter().zip(&linkage.strides) {
        out.words(&[add(&mut types.name(class, symbols).bytes().chain([0])), halves(0, stride), 0]);
    }
    for instance in &linkage.instances {
        let binding = resources.bindings.get(instance.block);
        let name = add(&mut text(types.fields(binding.object.element)[instance.field as usize].name));
        out.words(&[
            name,
            halves(instance.class, instance.count),
            halves(binding.first, instance.rows.start),
            NO_OBJECTS,
        ]);
    }
    out.extend_from_slice(&rest);
}
