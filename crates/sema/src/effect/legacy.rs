//! Direct3D 9's samplers, each of which stands for a texture too.

use prismc_abi::{
    Access, Object, ObjectKind, Register, RegisterClass, Resource, ResourceFlags, ResourceId, Scalar, Type, TypeId,
};
use prismc_base::{Symbol, TokenKind as T};

use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, ScopeId, Wanted};
use crate::tree::{Storage, VariableId};
use crate::words::Word;

impl Parser<'_> {
    /// Gives a sampler the texture that `tex2D` reads through it: the one that its state block at `states` names, or
    /// one of its own. FXC always makes one of its own.
    #[inline]
    pub fn pair_sampler(&mut self, variable: VariableId, states: Option<u32>) -> Parsed<()> {
        match self.program.variables[variable].storage {
            Storage::Resource(sampler) if self.options.legacy || self.options.fxc => self.pair(sampler, states),
            _ => Ok(()),
        }
    }

    fn pair(&mut self, sampler: ResourceId, states: Option<u32>) -> Parsed<()> {
        let (innermost, _) = self.types.innermost(self.program.resources[sampler].ty);
        let is_sampler = self.types.object(innermost).is_some_and(|object| object.kind == ObjectKind::SamplerState);
        if !is_sampler || !self.samples_by_function() {
            return Ok(());
        }
        let named = match states.filter(|_| self.options.legacy && innermost == self.program.resources[sampler].ty) {
            Some(at) => self.elsewhere(ScopeId::GLOBAL, at, Self::texture_state)?,
            None => None,
        };
        let texture = match named.map(|name| (name, self.lookup(name, Wanted::Anything))) {
            Some((_, Some(Entity::Variable(id))))
                if let Storage::Resource(typed) = self.program.variables[id].storage =>
            {
                typed
            }
            Some((name, _)) if let Some(&shared) = self.tables.effect.textures.get(&name) => shared,
            Some((name, _)) => {
                let texture = self.untyped_texture(name, sampler);
                self.tables.effect.textures.insert(name, texture);
                texture
            }
            None => self.untyped_texture(self.program.resources[sampler].name, sampler),
        };
        self.program.resources[sampler].texture = Some(texture);
        Ok(())
    }

    fn samples_by_function(&mut self) -> bool {
        if self.tables.effect.samples_by_function.is_none() {
            let is_call = |pair: &&[prismc_base::Token]| pair[1].kind == T::LParen && pair[0].kind == T::Ident;
            let mut calls = self.tokens.windows(2).filter(is_call);
            let found =
                calls.any(|pair| matches!(self.word(pair[0].symbol), Word::Intrinsic(name) if name.is_legacy()));
            self.tables.effect.samples_by_function = Some(found);
        }
        self.tables.effect.samples_by_function == Some(true)
    }

    /// The name in the `Texture` state of the block under the cursor.
    fn texture_state(&mut self) -> Parsed<Option<Symbol>> {
        let assignments = self.assignments()?;
        let texture =
            assignments.iter().rfind(|state| self.is_word(self.tokens[state.name as usize].symbol, "Texture"));
        let name = texture.filter(|state| state.value.len() == 1).map(|state| self.tokens[state.value.start as usize]);
        Ok(name.filter(|name| name.kind == T::Ident && !self.is_word(name.symbol, "NULL")).map(|name| name.symbol))
    }

    /// A texture for each element of `sampler`. It has the sampler's register number, as in Direct3D 9.
    fn untyped_texture(&mut self, name: Symbol, sampler: ResourceId) -> ResourceId {
        let Resource { span, ty, register, .. } = self.program.resources[sampler];
        let element = TypeId::of_lanes(Scalar::F32, 4);
        let object = self.types.intern(Type::Object(Object {
            kind: ObjectKind::Texture2D,
            access: Access::Read,
            element,
            count: 0,
        }));
        let ty = if self.types.as_array(ty).is_some() {
            self.types.array(object, self.types.innermost(ty).1)
        } else {
            object
        };
        let register = register.filter(|_| self.options.legacy).map(|Register { slot, space }| Register {
            slot: slot.map(|(_, number)| (RegisterClass::ShaderResource, number)),
            space,
        });
        self.program.resources.push(Resource {
            flags: ResourceFlags::UNTYPED,
            register,
            ..Resource::new(name, span, ty)
        })
    }
}
