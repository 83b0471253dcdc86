//! Values of interface types; see [`prismc_abi::linkage`].

use prismc_abi::linkage::{CLASS, ELEMENT, classes, is_interface, tag_of_slot};
use prismc_abi::{ResourceId, Scalar, ShaderModel, TypeId};
use prismc_ir::Value;
use prismc_sema::tree::VariableId;

use crate::lowerer::Lowerer;
use crate::place::Place;

impl Lowerer<'_> {
    #[cold]
    pub fn as_interface(&mut self, object: Place, ty: TypeId) -> Place {
        let class = classes(self.types, ty).find(|&(_, class)| class == object.ty);
        let (field, _) = class.expect("only a class converts to its interface");
        let (mut leaves, held) = (self.zeros(ty), self.read(object));
        leaves[self.leaves.offset(self.types, ty, field) as usize..][..held.len()].copy_from_slice(&held);
        leaves[CLASS as usize] = self.ir.uint(field);
        self.temporary(ty, &leaves)
    }

    #[cold]
    pub fn interface_slot(&mut self, slot: ResourceId, ty: TypeId, index: Value) -> Place {
        if self.options.targets_spirv || self.options.shader_model != ShaderModel(5, 0) {
            self.error("class-linkage", self.program.resources[slot].span, "only model 5.0 DXBC has class linkage")
                .help("pass an object of a class in place of an interface that the host binds");
        }
        let mut leaves = self.zeros(ty);
        leaves[CLASS as usize] = self.ir.uint(tag_of_slot(slot));
        if index.is_some() {
            leaves[ELEMENT as usize] = self.ir.convert(index, Scalar::U32);
        }
        self.temporary(ty, &leaves)
    }

    /// An interface holds a copy, so a change through it would be lost.
    pub fn check_unchanged_this(&mut self, this: VariableId) {
        if self.usage.is_written(this) && is_interface(self.types, self.program.variables[this].ty) {
            self.error("interface", self.ir.span, "a method that changes its object cannot be called this way");
        }
    }
}
