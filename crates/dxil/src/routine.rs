//! The functions that a module defines, and their symbols.

use prismc_abi::{Declarations, Numeric, Scalar, Shape, Type, TypeId};
use prismc_base::{Span, Symbol};
use prismc_ir::{EntryPoint, Export, Function, Module, Parameter, Space};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub name: Symbol,
    pub span: Span,
    pub ir: &'a Function,
    pub role: Role<'a>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// With its position.
    Entry(usize, &'a EntryPoint),
    PatchConstants(&'a EntryPoint),
    Export(&'a Export),
}

/// A name or a type that has been written before is a digit, while there are digits.
const REMEMBERED: usize = 10;

/// In the order of the LLVM module's bodies.
pub fn routines(module: &Module) -> impl Iterator<Item = Routine<'_>> {
    let entries = module.entry_points.iter().enumerate().flat_map(|(position, entry)| of_entry(position, entry));
    entries.chain(module.exports.iter().map(Routine::of_export))
}

pub fn of_entry(position: usize, entry: &EntryPoint) -> impl Iterator<Item = Routine<'_>> {
    let routine = |ir, role| Routine { name: entry.name, span: entry.span, ir, role };
    let patch_constants = entry.patch_constants.as_ref().map(|ir| routine(ir, Role::PatchConstants(entry)));
    std::iter::once(routine(&entry.body, Role::Entry(position, entry))).chain(patch_constants)
}

/// Whether a parameter or a result of this type is a value, rather than a pointer.
pub fn is_value(declarations: Declarations, ty: TypeId) -> bool {
    declarations.types.underlying(ty).is_some()
}

impl<'a> Routine<'a> {
    pub fn of_export(export: &'a Export) -> Self {
        Self { name: export.name, span: export.span, ir: &export.body, role: Role::Export(export) }
    }

    #[inline]
    pub fn entry(&self) -> Option<&'a EntryPoint> {
        match self.role {
            Role::Entry(_, entry) | Role::PatchConstants(entry) => Some(entry),
            Role::Export(_) => None,
        }
    }

    /// Those that the source declares and the LLVM function has. `None` unless it is called as a function is.
    pub fn parameters(&self, module: &Module) -> Option<SmallVec<[Parameter; 4]>> {
        let of_ray = |&variable| Parameter {
            variable,
            is_input: true,
            is_output: module.variables[variable].space != Space::HitAttributes,
        };
        match self.role {
            Role::Export(export) => Some(export.parameters.as_slice().into()),
            Role::Entry(_, entry) if entry.stage.is_ray_tracing() => {
                Some(entry.parameters.iter().map(of_ray).collect())
            }
            _ => None,
        }
    }

    /// The variable that stands for an export's result, as an output.
    pub fn result(&self) -> Option<Parameter> {
        let Role::Export(export) = self.role else { return None };
        export.result.map(|variable| Parameter { variable, is_input: false, is_output: true })
    }

    /// The name that Microsoft's C++ mangling gives it, by which an application or a linker may ask for it.
    pub fn mangled_name(&self, module: &Module, declarations: Declarations) -> Option<String> {
        let parameters = self.parameters(module)?;
        let mut mangler = Mangler { declarations, text: "\u{1}?".to_owned(), names: Vec::new() };
        mangler.name(declarations.symbols.text(self.name));
        mangler.text += "@YA";
        let result = self.result().map_or(TypeId::VOID, |result| module.variables[result.variable].ty);
        mangler.text += match declarations.types.get(result) {
            Type::Void | Type::Numeric(Numeric { shape: Shape::Scalar, .. }) => "",
            Type::Array { .. } => "$$B",
            _ => "?A",
        };
        mangler.ty(result, false);
        let mut earlier = Vec::new();
        for parameter in &parameters {
            let (key, start) =
                ((module.variables[parameter.variable].ty.plain(), parameter.is_output), mangler.text.len());
            if let Some(position) = earlier.iter().position(|&other| other == key) {
                mangler.text += &position.to_string();
                continue;
            }
            mangler.ty(key.0, parameter.is_output);
            earlier.extend((mangler.text.len() > start + 1 && earlier.len() < REMEMBERED).then_some(key));
        }
        Some(mangler.text + if parameters.is_empty() { "XZ" } else { "@Z" })
    }
}

struct Mangler<'a> {
    declarations: Declarations<'a>,
    text: String,
    names: Vec<String>,
}

impl Mangler<'_> {
    fn ty(&mut self, ty: TypeId, is_output: bool) {
        let Declarations { types, symbols, .. } = self.declarations;
        if is_output && is_value(self.declarations, ty) {
            self.text += "AIA";
        }
        match types.get(ty) {
            Type::Numeric(numeric) => {
                let scalar = scalar_code(numeric.scalar);
                match numeric.shape {
                    Shape::Scalar => self.text += scalar,
                    Shape::Vector(lanes) => self.tagged("V", &format!("?$vector@{scalar}$0{}", lanes - 1)),
                    Shape::Matrix(rows, columns) => {
                        self.tagged("V", &format!("?$matrix@{scalar}$0{}$0{}", rows - 1, columns - 1));
                    }
                }
            }
            Type::Struct(id) => self.tagged("U", symbols.text(types.structs[id].qualified_name)),
            Type::Enum { name, .. } => self.tagged("W4", symbols.text(name)),
            Type::Array { .. } => {
                let arrays = || std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element));
                self.text += "Y";
                self.number(arrays().count() as u32);
                arrays().for_each(|(_, length)| self.number(length));
                self.text += if is_output { "$$CA" } else { "" };
                self.ty(types.innermost(ty).0, false);
            }
            _ => self.text += "X",
        }
    }

    fn tagged(&mut self, tag: &str, qualified_name: &str) {
        self.text += tag;
        qualified_name.rsplit("::").for_each(|name| self.name(name));
        self.text += "@";
    }

    fn name(&mut self, name: &str) {
        match self.names.iter().position(|other| other == name) {
            Some(position) => self.text += &position.to_string(),
            None => {
                self.text.extend([name, "@"]);
                self.names.extend((self.names.len() < REMEMBERED).then(|| name.to_owned()));
            }
        }
    }

    /// From 1 to 10 it is a digit, and otherwise hexadecimal from `A` to `P`.
    fn number(&mut self, number: u32) {
        if (1..=10).contains(&number) {
            self.text += &(number - 1).to_string();
        } else {
            let digits = (0..=number.max(1).ilog2() / 4).rev().map(|at| (number >> (4 * at) & 0xf) as u8);
            self.text.extend(digits.map(|digit| char::from(b'A' + digit)).chain(['@']));
        }
    }
}

fn scalar_code(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "_N",
        Scalar::I16 => "F",
        Scalar::U16 => "G",
        Scalar::I32 | Scalar::LiteralInt => "H",
        Scalar::U32 => "I",
        Scalar::I64 => "_J",
        Scalar::U64 => "_K",
        Scalar::F16 => "$f16@",
        Scalar::F32 | Scalar::LiteralFloat => "M",
        Scalar::F64 => "N",
        Scalar::MinI16 => "$min16i@",
        Scalar::MinU16 => "$min16ui@",
        Scalar::MinF16 => "$min16f@",
        Scalar::Half => "$halff@",
        Scalar::PackedI8 => "$i8_4pk@",
        Scalar::PackedU8 => "$ui8_4pk@",
    }
}
