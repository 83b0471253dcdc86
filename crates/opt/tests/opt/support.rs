//! A module to put test functions in, and the form that they must have afterwards.

use prismc_abi::{
    Access, Declarations, ElementId, Object, ObjectKind, Resource, ResourceId, Stage, Type, TypeId, Types,
};
use prismc_base::{Diagnostics, IdVec, Interner, Span};
use prismc_ir::{Builder, EntryPoint, Flags, Function, Inst, Module, Op, Space, Value, Variable};
use prismc_opt::{Exits, Optimiser, Target};

use crate::program::CELLS;

pub const NATIVE: Target =
    Target { lacks: |_, _| false, multiplies_powers: false, exits: Exits::SingleLevelOrContinue };

/// Two local arrays, and resources named `a` and `b`.
pub struct Fixture {
    pub array: TypeId,
    pub buffer: TypeId,
    pub diagnostics: Diagnostics,
    types: Types,
    symbols: Interner,
    resources: IdVec<ResourceId, Resource>,
    optimiser: Optimiser,
}

impl Fixture {
    pub fn new() -> Self {
        let (mut types, mut symbols, mut resources) = (Types::default(), Interner::new(), IdVec::default());
        let object =
            Object { kind: ObjectKind::StructuredBuffer, access: Access::ReadWrite, element: TypeId::U32, count: 0 };
        let (array, buffer) = (types.array(TypeId::U32, CELLS), types.intern(Type::Object(object)));
        for name in ["a", "b"] {
            resources.push(Resource::new(symbols.intern(name), Span::NONE, types.array(buffer, CELLS)));
        }
        Self {
            array,
            buffer,
            diagnostics: Diagnostics::default(),
            types,
            symbols,
            resources,
            optimiser: Optimiser::default(),
        }
    }

    pub fn optimise(&mut self, body: Function, target: &Target) -> Function {
        let (name, span, mut module) = (self.symbols.intern("main"), Span::NONE, Module::default());
        for _ in 0..2 {
            module.variables.push(Variable { name, span, ty: self.array, space: Space::Local, contents: Vec::new() });
        }
        module.entry_points.push(EntryPoint {
            name,
            span,
            stage: Stage::Compute,
            attributes: Default::default(),
            input_primitive: None,
            input_control_points: 0,
            mesh_limits: [0; 2],
            elements: IdVec::default(),
            parameters: Vec::new(),
            body,
            patch_constants: None,
        });
        let declarations = Declarations { types: &self.types, symbols: &self.symbols, resources: &self.resources };
        self.optimiser.run(&mut module, declarations, target, &mut self.diagnostics);
        let function = module.entry_points.remove(0).body;
        assert!(self.diagnostics.has_errors() || has_promised_form(&function, target), "{function}");
        function
    }
}

pub fn input(builder: &mut Builder, element: ElementId, ty: TypeId) -> Value {
    let address = builder.emit(Inst::new(Op::Interface(element), ty, &[]).with(Flags::READ_ONLY));
    builder.op(Op::Load, ty, &[address])
}

pub fn output(builder: &mut Builder, element: ElementId, value: Value) {
    let address = builder.op(Op::Interface(element), builder.ty(value), &[]);
    builder.effect(Op::Store, &[address, value]);
}

pub fn live(function: &Function) -> impl Iterator<Item = (Value, &Inst)> {
    let all = function.insts.iter().enumerate();
    all.filter(|(index, _)| function.live[*index] != 0).map(|(index, inst)| (Value::of_inst(index), inst))
}

fn has_promised_form(function: &Function, target: &Target) -> bool {
    let mut open = Vec::new();
    live(function).all(|(value, inst)| match inst.op {
        op if op.is_opening() => {
            open.push(value);
            op != Op::Block || target.exits == Exits::Any
        }
        Op::End => open.pop() == Some(function.owner(value)),
        Op::Exit | Op::Continue => {
            let mut crossed = open.iter().filter(|&&region| region > inst.args[0]).map(|&region| function[region].op);
            let crosses_switches = inst.op == Op::Continue && target.exits == Exits::SingleLevelOrContinue;
            target.exits == Exits::Any
                || crossed.all(|op| matches!(op, Op::If(_)) || crosses_switches && matches!(op, Op::Switch(_)))
        }
        Op::Result | Op::Parameter | Op::Select | Op::Nop => inst.ty.is_numeric(),
        Op::Math(_) | Op::Binary(_) if (target.lacks)(inst.op, function.ty(inst.args[0])) => false,
        _ => true,
    })
}
