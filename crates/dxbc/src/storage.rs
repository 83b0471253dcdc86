//! The registers of variables: local arrays, constant tables and group-shared memory.

use prismc_abi::layout::{Layouts, ROW_BYTES, Rule};
use prismc_abi::{Scalar, ShaderModel, Types};
use prismc_base::{Diagnostics, Id, IdVec, Span};
use prismc_ir::{Space, Variable, VariableId};

use crate::format::Opcode;
use crate::format::token::*;
use crate::machine::{NONE, Register};

type Variables = IdVec<VariableId, Variable>;

#[derive(Default)]
pub struct Storage {
    /// For each variable that has been reached, its register or its first row of constants.
    numbers: Vec<u32>,
    /// The rows of each indexable temporary of the current function.
    locals: Vec<u32>,
    /// The immediate constant buffer.
    constants: Vec<u32>,
    /// The bytes of an element and how many there are; 0 of them in raw memory.
    shared: Vec<(u32, u32)>,
    /// The last variable that was reached of each kind, in the order above, for messages.
    last_spans: [Option<Span>; 3],
}

impl Storage {
    pub fn reset(&mut self, variables: &Variables) {
        self.numbers.clear();
        self.numbers.resize(variables.len(), NONE);
        self.locals.clear();
        self.constants.clear();
        self.shared.clear();
        self.last_spans = [None; 3];
    }

    /// The register of a local or a table, without its row, and the row at which it starts.
    pub fn rows(
        &mut self,
        variables: &Variables,
        id: VariableId,
        types: &Types,
        layouts: &mut Layouts,
    ) -> (Register, u32) {
        let variable = &variables[id];
        let is_table = variable.space == Space::Constant;
        if self.numbers[id.index()] == NONE {
            self.last_spans[usize::from(is_table)] = Some(variable.span);
            self.numbers[id.index()] = if is_table {
                self.add_table(variable, types)
            } else {
                self.locals.push(layouts.of(types, variable.ty, Rule::D3dConstant).size.div_ceil(ROW_BYTES));
                self.locals.len() as u32 - 1
            };
        }
        let number = self.numbers[id.index()];
        if is_table {
            (Register::new(File::ImmediateConstants, &[]), number)
        } else {
            (Register::new(File::Indexable, &[number]), 0)
        }
    }

    /// The register of a group-shared variable, and whether it is structured.
    pub fn shared(
        &mut self,
        variables: &Variables,
        id: VariableId,
        types: &Types,
        layouts: &mut Layouts,
        model: ShaderModel,
    ) -> (u32, bool) {
        if self.numbers[id.index()] == NONE {
            let ty = variables[id].ty;
            let (element, count) = types.as_array(ty).unwrap_or((ty, u32::from(model < MODEL_5_0)));
            self.numbers[id.index()] = self.shared.len() as u32;
            self.shared.push((layouts.stride(types, element, Rule::D3dStructured), count));
            self.last_spans[2] = Some(variables[id].span);
        }
        let number = self.numbers[id.index()];
        (number, self.shared[number as usize].1 != 0)
    }

    /// The rows of the current function's indexable temporaries.
    pub fn local_rows(&self) -> u32 {
        self.locals.iter().fold(0, |sum, &rows| sum.saturating_add(rows))
    }

    pub fn constant_rows(&self) -> u32 {
        self.constants.len() as u32 / 4
    }

    /// Reports what is over the limits of the model, given the current function's temporaries.
    pub fn check(&self, temporaries: u32, threads: [u32; 3], model: ShaderModel, sink: &mut Diagnostics) {
        if let Some(span) = self.last_spans[2].filter(|_| model < MODEL_5_0)
            && !matches!(self.shared[..], [(_, count)] if count == threads.into_iter().fold(1, u32::saturating_mul))
        {
            crate::report_model(sink, span, "shared memory other than one array with an element a thread", MODEL_5_0);
        }
        let shared =
            self.shared.iter().fold(0u32, |sum, &(size, count)| sum.saturating_add(size.saturating_mul(count.max(1))));
        let amounts = [
            (self.local_rows().saturating_add(temporaries), MAX_TEMPORARIES, "registers for local values"),
            (self.constant_rows(), MAX_CONSTANT_ROWS, "rows of constant tables"),
            (shared, max_shared_bytes(model), "bytes of group-shared memory"),
        ];
        for ((amount, limit, what), span) in amounts.into_iter().zip(self.last_spans) {
            if let Some(span) = span.filter(|_| amount > limit) {
                sink.error("target-limit", span, format!("the shader needs {amount} {what}, and there are {limit}"));
            }
        }
    }

    pub fn declare_constants(&self, words: &mut Vec<u32>) {
        if !self.constants.is_empty() {
            words.extend([Opcode::CustomData as u32 | IMMEDIATE_CONSTANTS, self.constants.len() as u32 + 2]);
            words.extend_from_slice(&self.constants);
        }
    }

    /// Declares the indexable temporaries of the current function, and so ends it.
    pub fn declare_locals(&mut self, words: &mut Vec<u32>) {
        for (number, rows) in self.locals.drain(..).enumerate() {
            crate::declare(words, Opcode::DclIndexableTemp, 0, |words| words.extend([number as u32, rows, 4]));
        }
    }

    pub fn declare_shared(&self, words: &mut Vec<u32>) {
        for (number, &(size, count)) in self.shared.iter().enumerate() {
            let opcode = if count == 0 { Opcode::DclSharedRaw } else { Opcode::DclSharedStructured };
            crate::declare(words, opcode, 0, |words| {
                words.extend([(File::Shared as u32) << FILE_SHIFT | 1 << DIMENSIONS_SHIFT, number as u32, size]);
                words.extend((count != 0).then_some(count));
            });
        }
    }

    /// Each element starts a row.
    fn add_table(&mut self, table: &Variable, types: &Types) -> u32 {
        let first_row = self.constant_rows();
        let element = types.underlying(types.innermost(table.ty).0).expect("a table is numeric");
        for scalars in table.contents.chunks(element.shape.columns() as usize) {
            for &bits in scalars {
                self.constants.push(if element.scalar == Scalar::Bool {
                    (bits as u32).wrapping_neg()
                } else {
                    bits as u32
                });
                self.constants.extend((element.scalar == Scalar::F64).then_some((bits >> 32) as u32));
            }
            self.constants.resize(self.constants.len().next_multiple_of(4), 0);
        }
        first_row
    }
}
