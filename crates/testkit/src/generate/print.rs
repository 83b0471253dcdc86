//! A generated program as HLSL 2018, which FXC reads too.

use super::Program;
use super::tree::{Direction, Expr, Function, Home, Kind, Loop, LoopForm, Path, Step, Stmt, Type};

pub fn source(program: &Program) -> String {
    let mut printer = Printer { program, text: String::new(), depth: 0 };
    printer.line("//@ run: -HV 2018\n#include \"../case.hlsli\"");
    for (id, members) in program.structs.iter().enumerate() {
        let members = members.iter().enumerate().map(|(n, ty)| format!("{}; ", declaration(ty, &format!("m{n}"))));
        printer.line(&format!("struct S{id} {{ {}}};", members.collect::<String>()));
    }
    let mut register = 0;
    for (id, home) in program.globals.iter().enumerate() {
        let variable = printer.variable(id);
        printer.line(&match home {
            Home::Static => format!("static {variable};"),
            Home::GroupShared => format!("groupshared {variable};"),
            Home::Buffer => {
                register += 1;
                format!("struct B{id} {{ {variable}; }};\nRWStructuredBuffer<B{id}> b{id} : register(u{register});\n#define v{id} b{id}[I(1)].v{id}")
            }
        });
    }
    program.functions.iter().enumerate().for_each(|(id, function)| printer.function(id, function));
    printer.text
}

struct Printer<'p> {
    program: &'p Program,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn variable(&self, id: usize) -> String {
        declaration(&self.program.variables[id].ty, &format!("v{id}"))
    }

    fn zeroing(&self, id: usize) -> String {
        format!(" v{id} = ({})0;", type_name(&self.program.variables[id].ty))
    }

    fn function(&mut self, id: usize, function: &Function) {
        let Some((ty, value)) = &function.result else {
            let zeros: String = (0..self.program.globals.len()).map(|id| self.zeroing(id)).collect();
            return self.braced(&format!("MAIN {{ put(0u);{zeros}"), &function.body, "}");
        };
        let parameter = |&(direction, variable): &(Direction, usize)| match direction {
            Direction::In => self.variable(variable),
            Direction::Out => format!("out {}", self.variable(variable)),
            Direction::InOut => format!("inout {}", self.variable(variable)),
        };
        let parameters: Vec<_> = function.parameters.iter().map(parameter).collect();
        // An `out` parameter starts undefined, so the function first gives it a value.
        let outputs = function.parameters.iter().filter(|(direction, _)| *direction == Direction::Out);
        let zero = |&(_, id): &(_, usize)| self.zeroing(id);
        let head =
            format!("{} f{id}({}) {{{}", type_name(ty), parameters.join(", "), outputs.map(zero).collect::<String>());
        self.braced(&head, &function.body, &format!("  return {};\n}}", expression(value)));
    }

    fn braced(&mut self, open: &str, block: &[Stmt], close: &str) {
        self.line(open);
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
        self.line(close);
    }

    fn statement(&mut self, statement: &Stmt) {
        let line = match statement {
            Stmt::Declare(id, values) => {
                let qualifier = if self.program.variables[*id].is_const { "const " } else { "" };
                format!("{qualifier}{} = {{ {} }};", self.variable(*id), list(values))
            }
            Stmt::Assign(target, operator, value) => {
                format!("{} {}= {};", path(target), operator.map_or("", |(operator, _)| operator), expression(value))
            }
            Stmt::Put(source) => {
                let whole = self.program.variables[source.variable].ty.clone();
                let ty = source.steps.iter().fold(whole, |ty, step| self.program.part(&ty, step));
                let scalars = self.scalars(&path(source), &ty).into_iter().map(|scalar| format!("(uint)(int){scalar}"));
                format!(
                    "put({});",
                    scalars.reduce(|sum, scalar| format!("({sum}) * 31u + {scalar}")).unwrap_or_default()
                )
            }
            Stmt::If(attribute, condition, then, otherwise) => {
                self.braced(&format!("{attribute}if ({}) {{", expression(condition)), then, "}");
                if !otherwise.is_empty() {
                    self.braced("else {", otherwise, "}");
                }
                return;
            }
            Stmt::Loop(repeat) => return self.repeat(repeat),
            Stmt::Switch(selector, arms) => {
                self.line(&format!("switch ({}) {{", expression(selector)));
                for arm in arms {
                    self.braced(
                        &arm.label.map_or("default: {".into(), |label| format!("case {label}: {{")),
                        &arm.body,
                        "}",
                    );
                }
                "}".into()
            }
            Stmt::Break => "break;".into(),
            Stmt::Continue => "continue;".into(),
            Stmt::Return(value) => format!("return {};", list(value.as_slice())),
        };
        self.line(&line);
    }

    fn repeat(&mut self, Loop { form, counter, limit, body }: &Loop) {
        let (i, limit) = (format!("v{counter}"), expression(limit));
        match form {
            LoopForm::For(attribute) => {
                self.braced(&format!("{attribute}for (uint {i} = 0; {i} < {limit}; {i}++) {{"), body, "}")
            }
            LoopForm::While => self.braced(&format!("uint {i} = 0; while ({i}++ < {limit}) {{"), body, "}"),
            LoopForm::Do => self.braced(&format!("uint {i} = 0; do {{"), body, &format!("}} while (++{i} < {limit});")),
        }
    }

    /// An expression for each scalar of `name`.
    fn scalars(&self, name: &str, ty: &Type) -> Vec<String> {
        let parts: Vec<_> = match ty {
            Type::Lanes(_, 1) => return vec![name.into()],
            Type::Struct(id) => (0..self.program.structs[*id].len()).map(Step::Member).collect(),
            Type::Lanes(_, length) | Type::Matrix(_, length, _) | Type::Array(_, length) => {
                (0..*length).map(|n| Step::Index(Expr::Literal(Kind::Uint, n as u32), *length)).collect()
            }
        };
        parts
            .iter()
            .flat_map(|part| self.scalars(&format!("{name}{}", step(part)), &self.program.part(ty, part)))
            .collect()
    }
}

fn expression(tree: &Expr) -> String {
    match tree {
        Expr::Literal(Kind::Bool, bits) => (*bits != 0).to_string(),
        Expr::Literal(Kind::Uint, bits) => format!("{bits}u"),
        // A bare literal has no width, and would be folded at 64 bits.
        Expr::Literal(Kind::Int, bits) => format!("int({})", *bits as i32),
        Expr::Literal(Kind::Float, bits) => format!("float({})", *bits as i32),
        Expr::Input(Kind::Float, bits) => format!("F({}.0f)", *bits as i32),
        Expr::Input(Kind::Bool, bits) => format!("(I({bits}) != 0)"),
        Expr::Input(Kind::Uint, bits) => format!("U({bits}u)"),
        Expr::Input(Kind::Int, bits) => format!("I({})", expression(&Expr::Literal(Kind::Int, *bits))),
        Expr::Read(source) => path(source),
        Expr::Unary(operator, operand) => format!("({operator}({}))", expression(operand)),
        Expr::Binary(name @ ("min" | "max"), _, operands) => format!("{name}({})", list(&operands[..])),
        Expr::Binary(operator, _, operands) => {
            format!("({} {operator} {})", expression(&operands[0]), expression(&operands[1]))
        }
        Expr::Product(operands, _) => format!("mul({})", list(&operands[..])),
        Expr::Transposed(operand, _) => format!("transpose({})", expression(operand)),
        Expr::Select(operands) => {
            let [condition, then, otherwise] = operands.each_ref().map(expression);
            format!("({condition} ? {then} : {otherwise})")
        }
        Expr::Cast(ty, operand) => format!("(({}){})", type_name(ty), expression(operand)),
        Expr::Construct(ty, parts) => format!("{}({})", type_name(ty), list(parts)),
        Expr::Call(function, arguments) => format!("f{function}({})", list(arguments)),
    }
}

fn list(expressions: &[Expr]) -> String {
    expressions.iter().map(expression).collect::<Vec<_>>().join(", ")
}

fn path(path: &Path) -> String {
    format!("v{}{}", path.variable, path.steps.iter().map(step).collect::<String>())
}

fn step(step: &Step) -> String {
    match step {
        Step::Member(member) => format!(".m{member}"),
        Step::Index(Expr::Literal(_, index), length) => format!("[{}]", *index as usize % length),
        Step::Index(index, length) => format!("[{} % {length}u]", expression(index)),
        Step::Swizzle(lanes) => ['.'].into_iter().chain(lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane])).collect(),
    }
}

fn type_name(ty: &Type) -> String {
    declaration(ty, "").replace(' ', "")
}

fn declaration(ty: &Type, name: &str) -> String {
    let scalar = |kind: &Kind| ["int", "uint", "bool", "float"][*kind as usize];
    match ty {
        Type::Lanes(kind, 1) => format!("{} {name}", scalar(kind)),
        Type::Lanes(kind, lanes) => format!("{}{lanes} {name}", scalar(kind)),
        Type::Matrix(kind, rows, columns) => format!("{}{rows}x{columns} {name}", scalar(kind)),
        Type::Array(element, length) => declaration(element, &format!("{name}[{length}]")),
        Type::Struct(id) => format!("S{id} {name}"),
    }
}
