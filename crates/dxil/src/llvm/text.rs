//! Prints a module in LLVM 3.7's assembly language.

use std::fmt::{self, Display, Formatter};

use prismc_abi::{Scalar, arithmetic};

use super::metadata::MetaNode;
use super::{AddressSpace, Attachment, Body, Kind, Meta, Module, NodeFlags, Role, Storage, TRIPLE, Ty, Type, Val};

const BEHAVIOURS: [&str; 5] = ["", " readnone", " readonly", " noduplicate", " noreturn"];
const INTEGER_OPERATORS: [&str; 13] =
    ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"];
const FLOAT_OPERATORS: [&str; 7] = ["fadd", "fsub", "fmul", "", "fdiv", "", "frem"];
const FLOAT_PREDICATES: [&str; 15] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const FIRST_INTEGER_PREDICATE: usize = 32;
const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const CASTS: [&str; 12] =
    ["trunc", "zext", "sext", "fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext", "", "", "bitcast"];
const ATOMICS: [&str; 11] = ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"];

impl Module {
    /// `remark` explains a call, given its first argument. Debug information is left out.
    pub fn listing<'a>(&'a mut self, remark: &'a dyn Fn(u64) -> Option<&'static str>) -> impl Display + 'a {
        self.number();
        let module = &*self;
        fmt::from_fn(move |f| {
            writeln!(f, "target datalayout = \"{}\"\ntarget triple = \"{TRIPLE}\"\n", module.data_layout())?;
            module.print_declarations(f)?;
            module.bodies.iter().try_for_each(|body| module.print_body(f, body, remark))?;
            module.print_metadata(f)
        })
    }

    fn print_declarations(&self, f: &mut Formatter) -> fmt::Result {
        for ty in (0..self.types.list.len() as u32).map(Ty) {
            if let Type::Struct(Some(_), _) = self.type_of(ty) {
                writeln!(f, "{} = type {{ {} }}", self.ty(ty), list(self.parts(ty), |&field| self.ty(field)))?;
            }
        }
        writeln!(f)?;
        for global in self.live_globals(Kind::Variable).chain(self.live_globals(Kind::Function)) {
            let (name, ty) = (self.value(global.value), self.element_type(self[global.value].ty));
            match global.role {
                Role::Variable(Storage::Table) => {
                    writeln!(f, "{name} = internal constant {}", self.typed(self.operands(global.value)[0]))?;
                }
                Role::Variable(Storage::GroupShared) => {
                    writeln!(f, "{name} = external addrspace(3) global {}", self.ty(ty))?;
                }
                Role::Variable(Storage::External) => writeln!(f, "{name} = external constant {}", self.ty(ty))?,
                Role::Declaration(behaviour) => {
                    let (result, parameters) = (self.parts(ty)[0], list(&self.parts(ty)[1..], |&ty| self.ty(ty)));
                    let behaviour = BEHAVIOURS[behaviour as usize - 1];
                    writeln!(f, "declare {} {name}({parameters}) nounwind{behaviour}", self.ty(result))?;
                }
                Role::Definition { .. } => {}
            }
        }
        Ok(())
    }

    fn print_body(&self, f: &mut Formatter, body: &Body, remark: &dyn Fn(u64) -> Option<&'static str>) -> fmt::Result {
        let arguments = body.nodes.clone().map(|index| Val(index as u32));
        let arguments: Vec<_> = arguments.take_while(|&value| self[value].kind == Kind::Argument).collect();
        let (function, arguments) = (&self[body.function], list(&arguments, |&it| self.typed(it)));
        let result = self.ty(self.parts(self.element_type(function.ty))[0]);
        write!(f, "\ndefine {result} {}({arguments})", self.value(body.function))?;
        let has_helpers = self.globals[function.bits as usize].role == Role::Definition { waves_include_helpers: true };
        self.attributes(has_helpers).try_for_each(|[name, value]| write!(f, " {}={}", quoted(name), quoted(value)))?;
        writeln!(f, " {{")?;
        for &value in self.schedule(body) {
            let node = &self[value];
            if node.kind == Kind::Label {
                writeln!(f, "b{}:", self.numbers[value.index()])?;
                continue;
            }
            f.write_str("  ")?;
            if node.ty != Ty::VOID {
                write!(f, "{} = ", self.value(value))?;
            }
            self.print_instruction(f, value)?;
            if let Some(attachment) = node.attachment {
                let node = self.meta(self.metadata.attachments[attachment as usize]);
                write!(f, ", !{} {node}", Attachment::KINDS[attachment.kind()])?;
            }
            match (node.kind == Kind::Call).then(|| self.known(self.operands(value)[1]).and_then(remark)).flatten() {
                Some(remark) => writeln!(f, "  ; {remark}")?,
                None => writeln!(f)?,
            }
        }
        writeln!(f, "}}")
    }

    fn print_instruction(&self, f: &mut Formatter, value: Val) -> fmt::Result {
        let (node, operands) = (&self[value], self.operands(value));
        let (ty, code) = (self.ty(node.ty), node.bits as u32 as usize);
        let typed = |position: usize| self.typed(operands[position]);
        let all = list(operands, |&operand| self.typed(operand));
        let fast = if node.flags.contains(NodeFlags::FAST) { " fast" } else { "" };
        let pair = || fmt::from_fn(|f| write!(f, "{}, {}", typed(0), self.value(operands[1])));
        match node.kind {
            Kind::Binary if node.ty.is_float() => write!(f, "{}{fast} {}", FLOAT_OPERATORS[code], pair()),
            Kind::Binary => write!(f, "{} {}", INTEGER_OPERATORS[code], pair()),
            Kind::Compare => match code.checked_sub(FIRST_INTEGER_PREDICATE) {
                Some(code) => write!(f, "icmp {} {}", INTEGER_PREDICATES[code], pair()),
                None => write!(f, "fcmp{fast} {} {}", FLOAT_PREDICATES[code], pair()),
            },
            Kind::Cast => write!(f, "{} {all} to {ty}", CASTS[code]),
            Kind::Select => write!(f, "select {}, {}, {}", typed(2), typed(0), typed(1)),
            Kind::Extract => write!(f, "extractvalue {all}, {code}"),
            Kind::Call => {
                write!(f, "call {ty} {}({})", self.value(operands[0]), list(&operands[1..], |&it| self.typed(it)))
            }
            Kind::Phi => {
                let edge = |&[value, label]: &[Val; 2]| format!("[ {}, {} ]", self.value(value), self.value(label));
                write!(f, "phi {ty} {}", list(operands.as_chunks().0, edge))
            }
            Kind::Alloca => write!(f, "alloca {}", self.ty(self.element_type(node.ty))),
            Kind::Address => write!(f, "getelementptr {}, {all}", self.ty(self.element_type(self[operands[0]].ty))),
            Kind::Load => write!(f, "load {ty}, {all}, align {}", node.ty.alignment()),
            Kind::Store => write!(f, "store {}, {}, align {}", typed(1), typed(0), self[operands[1]].ty.alignment()),
            Kind::Atomic => write!(f, "atomicrmw {} {all} seq_cst", ATOMICS[code]),
            Kind::CompareExchange => write!(f, "cmpxchg {all} seq_cst seq_cst"),
            Kind::Branch if operands.len() == 1 => write!(f, "br {all}"),
            Kind::Branch => write!(f, "br {}, {}, {}", typed(2), typed(0), typed(1)),
            Kind::Switch => {
                write!(f, "switch {}, {} [", typed(0), typed(1))?;
                (2..operands.len()).step_by(2).try_for_each(|at| write!(f, " {}, {}", typed(at), typed(at + 1)))?;
                f.write_str(" ]")
            }
            Kind::ExtractLane => write!(f, "extractelement {all}"),
            Kind::InsertLane => write!(f, "insertelement {all}"),
            Kind::Return if operands.is_empty() => f.write_str("ret void"),
            Kind::Return => write!(f, "ret {all}"),
            _ => f.write_str("unreachable"),
        }
    }

    fn print_metadata(&self, f: &mut Formatter) -> fmt::Result {
        let items = |items| list(&self.metadata.items[items], |&item| self.meta(item));
        writeln!(f)?;
        self.metadata.named.iter().try_for_each(|&(name, tuples)| writeln!(f, "!{name} = !{{{}}}", items(tuples)))?;
        self.metadata.nodes.iter().enumerate().try_for_each(|(number, &node)| match node {
            MetaNode::Tuple(parts) => writeln!(f, "!{number} = !{{{}}}", items(parts)),
            MetaNode::Distinct(parts) => writeln!(f, "!{number} = distinct !{{{}}}", items(parts)),
            MetaNode::String(_) | MetaNode::Value(_) | MetaNode::Record(..) => Ok(()),
        })
    }

    fn meta(&self, meta: Meta) -> impl Display {
        fmt::from_fn(move |f| match meta.0.checked_sub(1).map(|at| (at, self.metadata.nodes[at as usize])) {
            None => f.write_str("null"),
            Some((_, MetaNode::String(text))) => write!(f, "!{}", quoted(&self[text])),
            Some((_, MetaNode::Value(value))) => self.typed(value).fmt(f),
            Some((number, _)) => write!(f, "!{number}"),
        })
    }

    fn typed(&self, value: Val) -> impl Display {
        fmt::from_fn(move |f| match self[value].kind {
            Kind::Label => write!(f, "label {}", self.value(value)),
            _ => write!(f, "{} {}", self.ty(self[value].ty), self.value(value)),
        })
    }

    fn value(&self, value: Val) -> impl Display {
        fmt::from_fn(move |f| self.print_value(f, value))
    }

    fn print_value(&self, f: &mut Formatter, value: Val) -> fmt::Result {
        let (node, operands) = (&self[value], self.operands(value));
        let all = list(operands, |&operand| self.typed(operand));
        match (node.kind, self.type_of(node.ty)) {
            (Kind::Variable | Kind::Function, _) => write!(f, "@{}", identifier(self.name_of(value))),
            (Kind::Undefined, _) => f.write_str("undef"),
            (Kind::Scalar, _) => scalar(node.ty, node.bits).fmt(f),
            (Kind::Data, Type::Array(element, length)) => {
                let item = |&bits: &u64| format!("{} {}", self.ty(element), scalar(element, bits));
                write!(f, "[{}]", list(&self.data[node.bits as usize..][..length as usize], item))
            }
            (Kind::Aggregate, Type::Array(..)) => write!(f, "[{all}]"),
            (Kind::Aggregate, _) => write!(f, "{{ {all} }}"),
            (Kind::ConstantAddress, _) => {
                write!(f, "getelementptr inbounds ({}, {all})", self.ty(self.element_type(self[operands[0]].ty)))
            }
            (Kind::ConstantCast, _) => write!(f, "bitcast ({all} to {})", self.ty(node.ty)),
            (Kind::Label, _) => write!(f, "%b{}", self.numbers[value.index()]),
            _ => write!(f, "%v{}", self.numbers[value.index()]),
        }
    }

    fn ty(&self, ty: Ty) -> impl Display {
        fmt::from_fn(move |f| self.print_type(f, ty))
    }

    fn print_type(&self, f: &mut Formatter, ty: Ty) -> fmt::Result {
        let parts = |skipped: usize| list(&self.parts(ty)[skipped..], |&part| self.ty(part));
        match self.type_of(ty) {
            Type::Void => f.write_str("void"),
            Type::Metadata => f.write_str("metadata"),
            Type::Integer(width) => write!(f, "i{width}"),
            Type::Float(width) => f.write_str(["half", "float", "double"][width as usize / 32]),
            Type::Pointer(pointee, AddressSpace::Default) => write!(f, "{}*", self.ty(pointee)),
            Type::Pointer(pointee, space) => write!(f, "{} addrspace({})*", self.ty(pointee), space as u32),
            Type::Array(element, length) => write!(f, "[{length} x {}]", self.ty(element)),
            Type::Vector(element, lanes) => write!(f, "<{lanes} x {}>", self.ty(element)),
            Type::Struct(Some(name), _) => write!(f, "%{}", identifier(&self[name])),
            Type::Struct(None, _) => write!(f, "{{ {} }}", parts(0)),
            Type::Function(_) => write!(f, "{} ({})", self.ty(self.parts(ty)[0]), parts(1)),
        }
    }
}

fn scalar(ty: Ty, bits: u64) -> impl Display {
    fmt::from_fn(move |f| match ty {
        Ty::I1 => write!(f, "{}", bits != 0),
        Ty::I8 => write!(f, "{}", bits as i8),
        Ty::I16 => write!(f, "{}", bits as i16),
        Ty::I32 => write!(f, "{}", bits as i32),
        Ty::I64 => write!(f, "{}", bits as i64),
        Ty::F16 => write!(f, "0xH{bits:04X}"),
        _ => {
            // The language takes a decimal only where it is exact.
            let value = arithmetic::to_float(if ty == Ty::F32 { Scalar::F32 } else { Scalar::F64 }, bits);
            let decimal = format!("{value:.6e}");
            let is_exact = value.is_finite() && decimal.parse() == Ok(value);
            if is_exact { f.write_str(&decimal) } else { write!(f, "0x{:016X}", value.to_bits()) }
        }
    })
}

fn identifier(name: &str) -> impl Display {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
    fmt::from_fn(move |f| if is_plain { f.write_str(name) } else { quoted(name).fmt(f) })
}

fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("\"")?;
        text.bytes().try_for_each(|byte| match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => write!(f, "{}", char::from(byte)),
            _ => write!(f, "\\{byte:02X}"),
        })?;
        f.write_str("\"")
    })
}

fn list<'a, T, D: Display>(items: &'a [T], show: impl Fn(&'a T) -> D) -> impl Display {
    fmt::from_fn(move |f| {
        items
            .iter()
            .enumerate()
            .try_for_each(|(at, item)| write!(f, "{}{}", if at > 0 { ", " } else { "" }, show(item)))
    })
}
