//! A library's exported functions: their parameters are copied in and out around an ordinary inlined call.

use prismc_abi::{Stage, TypeId};
use prismc_base::{Id, Span, Symbol};
use prismc_ir::{self as ir, Export, Function, Op, Parameter, Space};
use prismc_sema::tree::{FunctionId, Passing};

use crate::lowerer::Lowerer;
use crate::place::Place;
use crate::usage::passing;

impl Lowerer<'_> {
    pub fn export(&mut self, id: FunctionId) {
        let (program, errors) = (self.program, self.diagnostics.error_count());
        let function = &program.functions[id];
        // Any stage may call it, so it is lowered for the one that lacks nothing here.
        self.stage = Stage::Compute;
        self.survey(id);
        self.refuse_written_globals(function.span);
        let parameters = function.parameters().map(|id| {
            let (variable, passing) = (&program.variables[id], passing(program, self.types, id));
            let variable = self.parameter_variable(variable.name, variable.span, variable.ty);
            Parameter { variable, is_input: passing != Passing::Out, is_output: passing != Passing::In }
        });
        let parameters = parameters.collect();
        let (name, span) = (function.name, function.span);
        let result = (function.result != TypeId::VOID).then(|| self.parameter_variable(name, span, function.result));
        if self.diagnostics.error_count() == errors {
            let mut export = Export { name, span, parameters, result, body: Function::default() };
            self.walk_until_settled(|this| export.body = this.walk_export(id, &export));
            self.module.exports.push(export);
        }
    }

    /// Statics are values within one function, so a change would be lost between two calls.
    fn refuse_written_globals(&mut self, function: Span) {
        if let Some(&global) = self.usage.globals.iter().find(|&&global| self.usage.is_written(global)) {
            let declaration = self.program.variables[global].span;
            self.error("unsupported-export", function, "an exported function cannot assign to a `static` or a uniform")
                .label(declaration, "it assigns to this");
        }
    }

    fn parameter_variable(&mut self, name: Symbol, span: Span, ty: TypeId) -> ir::VariableId {
        if self.leaves.split(self.types, ty).has_object {
            self.error("unsupported-export", span, "an exported function cannot take or return resources");
        }
        self.module.variables.push(ir::Variable { name, span, ty, space: Space::Parameter, contents: Vec::new() })
    }

    fn walk_export(&mut self, id: FunctionId, export: &Export) -> Function {
        let parameters = self.program.functions[id].parameters().zip(&export.parameters);
        self.start_function();
        self.initialise_globals();
        self.ir.span = export.span;
        for (declared, parameter) in parameters.clone() {
            let value = parameter.is_input.then(|| {
                let argument = self.parameter_place(parameter.variable);
                self.copy(argument)
            });
            self.bind(declared, value);
        }
        let result = self.run(id);
        self.ir.span = export.span;
        if self.flow.is_reachable {
            for (declared, parameter) in parameters.filter(|(_, parameter)| parameter.is_output) {
                let argument = self.parameter_place(parameter.variable);
                self.assign(argument, self.bindings[declared.index()]);
            }
            if let Some(variable) = export.result {
                let target = self.parameter_place(variable);
                self.assign(target, result);
            }
        }
        self.finish_function()
    }

    fn parameter_place(&mut self, variable: ir::VariableId) -> Place {
        self.memory(Op::Variable(variable), self.module.variables[variable].ty, &[], false)
    }
}
