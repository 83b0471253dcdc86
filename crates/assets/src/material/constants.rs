//! A material's constant buffer, and whether a shader declares it so.

use std::slice::from_ref;

use prismc_abi::reflection::{Member, MemberKind, Reflection, Resource};
use prismc_abi::{ObjectKind, Scalar};

use crate::{Material, Result, Slot};

pub const CONSTANT_SLOT: u32 = 1;
pub const CONSTANT_BYTES: usize = 128;

const WORD_BYTES: u32 = 4;
/// A flag for each slot and a word of padding come first.
const FIRST_NUMBER: u32 = 32;

impl Material {
    pub fn constants(&self) -> [u8; CONSTANT_BYTES] {
        let mut words = [0_u32; CONSTANT_BYTES / WORD_BYTES as usize];
        for slot in Slot::ALL {
            words[slot as usize] = self.textures[slot].is_some().into();
        }
        let numbers = self.numbers().into_iter().flat_map(|(_, numbers)| numbers);
        for (word, number) in words[(FIRST_NUMBER / WORD_BYTES) as usize..].iter_mut().zip(numbers) {
            *word = number.to_bits();
        }
        bytemuck::cast(words)
    }

    /// The fields that follow the flags, with no gaps between them.
    pub fn numbers(&self) -> [(&'static str, &[f32]); 13] {
        [
            ("diffuse_colour", &self.diffuse_colour),
            ("specular_colour", &self.specular_colour),
            ("shininess", from_ref(&self.shininess)),
            ("emissive_colour", &self.emissive_colour),
            ("emissive_intensity", from_ref(&self.emissive_intensity)),
            ("metallic", from_ref(&self.metallic)),
            ("roughness", from_ref(&self.roughness)),
            ("ao", from_ref(&self.ao)),
            ("normal_intensity", from_ref(&self.normal_intensity)),
            ("uv_tiling", &self.uv_tiling),
            ("uv_offset", &self.uv_offset),
            ("opacity", from_ref(&self.opacity)),
            ("alpha_cutoff", from_ref(&self.alpha_cutoff)),
        ]
    }
}

/// Checks the constant buffer at slot 1, if the shader has one: in space 0, or where SDL has a pixel shader's buffers.
pub fn check_shader(reflection: &Reflection) -> Result<()> {
    const SPACES: [u32; 2] = [0, 3];
    let is_material = |&&Resource { kind, set, binding, .. }: &&Resource| {
        kind == ObjectKind::ConstantBuffer && binding == CONSTANT_SLOT && SPACES.contains(&set)
    };
    reflection.resources.iter().find(is_material).map_or(Ok(()), check_block)
}

/// Names the first field that differs. The shader chooses its own names, and may leave the padding out.
pub fn check_block(block: &Resource) -> Result<()> {
    let name = &block.name;
    let mut declared = Vec::new();
    block.contents.iter().for_each(|contents| flatten(contents, 0, &mut declared));
    let expected = expected_fields();
    for field in &expected {
        let wanted = format!("`{}`, a {} at offset {}", field.name, field.type_name(), field.offset);
        let Some(found) = declared.iter().find(|found| found.offset < field.end() && field.offset < found.end()) else {
            return Err(error!(Invalid, "the buffer `{name}` lacks {wanted}"));
        };
        let is_same_type = found.scalar == field.scalar
            || (field.scalar == Scalar::U32 && matches!(found.scalar, Scalar::I32 | Scalar::Bool));
        // Neighbours may share a vector, as a colour and its intensity often do, and a vector may be given in parts.
        let covers = |offset| {
            declared.iter().any(|part| part.scalar == found.scalar && (part.offset..part.end()).contains(&offset))
        };
        let is_boundary = |offset| {
            offset >= expected[expected.len() - 1].end()
                || offset == FIRST_NUMBER - WORD_BYTES
                || expected.iter().any(|other| other.offset == offset)
        };
        let is_grouped = is_boundary(found.offset) && is_boundary(found.end()) && covers(field.end() - 1);
        let is_misplaced = found.words == field.words
            && expected.iter().any(|other| other.name != field.name && plain(&other.name) == plain(&found.name));
        ensure!(
            is_same_type && is_grouped && !is_misplaced,
            Invalid,
            "the buffer `{name}` has `{}`, a {} at offset {}, where a material has {wanted}",
            found.name,
            found.type_name(),
            found.offset
        );
    }
    let size = block.size;
    match declared.iter().find(|found| found.end() as usize > CONSTANT_BYTES) {
        Some(extra) => Err(error!(Invalid, "the buffer `{name}` has {size} bytes: `{}` ends beyond 128", extra.name)),
        None => Ok(()),
    }
}

struct Field {
    name: String,
    offset: u32,
    scalar: Scalar,
    words: u32,
}

impl Field {
    fn end(&self) -> u32 {
        self.offset.saturating_add(self.words * WORD_BYTES)
    }

    fn type_name(&self) -> String {
        let lanes = if self.words == 1 { String::new() } else { self.words.to_string() };
        format!("{}{lanes}", self.scalar.name())
    }
}

fn expected_fields() -> Vec<Field> {
    let flag = |slot: Slot| Field {
        name: format!("has_{}", slot.name()),
        offset: slot as u32 * WORD_BYTES,
        scalar: Scalar::U32,
        words: 1,
    };
    let mut fields = Vec::from(Slot::ALL.map(flag));
    let mut offset = FIRST_NUMBER;
    for (name, numbers) in Material::default().numbers() {
        fields.push(Field { name: name.to_owned(), offset, scalar: Scalar::F32, words: numbers.len() as u32 });
        offset += size_of_val(numbers) as u32;
    }
    fields
}

/// Lists the scalars and vectors in `member`, as far as it takes to see that they end beyond a material.
fn flatten(member: &Member, base: u32, fields: &mut Vec<Field>) {
    let mut starts = vec![base.saturating_add(member.offset)];
    for dimension in &member.dimensions {
        let elements = |start: u32| {
            (0..dimension.length).map(move |index| start.saturating_add(index.saturating_mul(dimension.stride)))
        };
        starts = starts.into_iter().flat_map(elements).take(CONSTANT_BYTES).collect();
    }
    for offset in starts {
        match &member.kind {
            _ if fields.len() > CONSTANT_BYTES => return,
            MemberKind::Struct { members, .. } => members.iter().for_each(|member| flatten(member, offset, fields)),
            MemberKind::Numeric { ty, .. } | MemberKind::BitFields { unit: ty, .. } => {
                fields.push(Field {
                    name: member.name.clone(),
                    offset,
                    scalar: ty.scalar,
                    words: ty.shape.components(),
                });
            }
        }
    }
}

/// A name without its spelling habits, so that `g_Roughness` in metallic's place is seen to be a swap.
fn plain(name: &str) -> String {
    const FILLERS: [&str; 9] = ["_", "material", "colour", "color", "texture", "map", "factor", "value", "uv"];
    let name = name.to_ascii_lowercase();
    let name = name.split_once('_').filter(|(prefix, _)| prefix.len() == 1).map_or(name.as_str(), |(_, rest)| rest);
    FILLERS.iter().fold(name.replace("metalness", "metallic"), |name, filler| name.replace(filler, ""))
}
