//! Makes component-wise nodes, doing without those whose result is plain once lanes are seen one by one.

use super::{Selector, each, mask_of, single};
use crate::format::Opcode;
use crate::machine::{Flags, Form, Header, Lane, Lanes, NO_LANES, Operand};

const NEGATIVE_ONE: Lane = Lane::float(-1.0);
const NEGATIVE_ZERO: Lane = Lane::float(-0.0);

impl Selector<'_> {
    /// One instruction on the lanes that every source has.
    #[inline]
    pub(super) fn map<const N: usize>(&mut self, opcode: Opcode, sources: [Lanes; N]) -> Lanes {
        let flags = if opcode == Opcode::Imul { Flags::SECOND } else { Flags::empty() };
        self.map_with(opcode, flags, &sources)
    }

    pub(super) fn map_with(&mut self, opcode: Opcode, flags: Flags, sources: &[Lanes]) -> Lanes {
        let mask = sources.iter().fold(0xf, |mask, &source| mask & mask_of(source));
        let mut rows = [NO_LANES; 4];
        let (mut simplified, mut simple_mask) = (NO_LANES, 0);
        for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
            for (arg, source) in rows[lane].iter_mut().zip(sources) {
                *arg = source[lane];
            }
            if let Some(simple) = self.simplify(opcode, flags, &mut rows[lane]) {
                (simplified[lane], simple_mask) = (simple, simple_mask | 1 << lane);
            }
        }
        // A lane that could ride along with the others does, so that the result stays in one register.
        if simple_mask != mask && simple_mask != 0 {
            let computed = rows[(mask & !simple_mask).trailing_zeros() as usize].map(Lane::operand_key);
            for lane in (0..4).filter(|&lane| rows[lane].map(Lane::operand_key) == computed) {
                simplified[lane] = Lane::NONE;
            }
        }
        self.code.begin_group();
        for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
            if !simplified[lane].is_some() {
                simplified[lane] = self.code.lanewise(opcode, flags, rows[lane]);
            }
        }
        simplified
    }

    /// One instruction on one lane.
    pub(super) fn one<const N: usize>(&mut self, opcode: Opcode, sources: [Lane; N]) -> Lane {
        self.map(opcode, sources.map(single))[0]
    }

    /// The result, if it needs no instruction. Otherwise it may improve the operands.
    #[inline]
    fn simplify(&self, opcode: Opcode, flags: Flags, args: &mut Lanes) -> Option<Lane> {
        use Opcode::*;
        if opcode == Movc {
            return args[0]
                .known()
                .map(|bits| args[1 + usize::from(bits == 0)])
                .or((args[1] == args[2]).then_some(args[1]));
        }
        if args[0].is_immediate() && opcode.is_commutative() {
            args.swap(0, 1);
        }
        let [left, right, ..] = *args;
        let known = right.known()?;
        let is_loose = !(flags | self.code.precise).intersects(Flags::PRECISE | Flags::SATURATE);
        if let Some(bits) = left.known() {
            return fold(opcode, bits, known).map(Lane::bits);
        }
        match (opcode, right) {
            (Mul | Div, Lane::ONE) | (Add, Lane::ZERO | NEGATIVE_ZERO) if is_loose => Some(left),
            (Mul, NEGATIVE_ONE) if is_loose => Some(left.negated()),
            (Mul, Lane::ZERO | NEGATIVE_ZERO) if is_loose => Some(Lane::ZERO),
            (Imul | And, Lane::ZERO) | (Or, Lane::TRUE) => Some(right),
            _ if left.modifiers() != 0 => None,
            (Iadd | Or | Xor | Ishl | Ishr | Ushr, Lane::ZERO) | (And, Lane::TRUE) => Some(left),
            (Imul, _) if known == 1 => Some(left),
            _ => None,
        }
    }

    /// Without sign modifiers, which only float arithmetic and moves take.
    pub(super) fn plain(&mut self, lanes: Lanes) -> Lanes {
        self.code.begin_group();
        each(lanes, |lane| {
            if lane.modifiers() == 0 { lane } else { self.code.lanewise(Opcode::Mov, Flags::empty(), single(lane)) }
        })
    }

    /// The node of a temporary that holds `lane`, as an index must be.
    pub(super) fn in_temporary(&mut self, lane: Lane) -> u32 {
        if lane.is_temp() { lane.id() } else { self.one(Opcode::Mov, [lane]).id() }
    }

    /// What to test instead of `condition`, and whether it is then true when that is not zero.
    pub(super) fn test_of(&self, mut condition: Lane) -> (Lane, bool) {
        let mut is_direct = true;
        while let Some(node) = self.code.definition(condition) {
            match (node.opcode, node.args[1]) {
                (Opcode::Ine, Lane::ZERO) => {}
                (Opcode::Ieq, Lane::ZERO) => is_direct = !is_direct,
                (Opcode::Not, _) => is_direct = !is_direct,
                _ => break,
            }
            // What an integer is compared with zero for is no `bool`, so its own definition tells nothing.
            if node.opcode != Opcode::Not {
                return (node.args[0], is_direct);
            }
            condition = node.args[0];
        }
        (condition, is_direct)
    }

    /// `condition ? if_true : if_false`, lane by lane.
    pub(super) fn choose(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        if if_true.iter().chain(&if_false).any(|lane| lane.is_double()) {
            return self.choose_doubles(condition, if_true, if_false);
        }
        let mask = mask_of(condition) & mask_of(if_true) & mask_of(if_false);
        let mut sources = [NO_LANES; 3];
        let mut is_mask = true;
        for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
            let (tested, is_direct) = self.test_of(condition[lane]);
            let (taken, other) = if is_direct { (if_true, if_false) } else { (if_false, if_true) };
            (sources[0][lane], sources[1][lane], sources[2][lane]) = (tested, taken[lane], other[lane]);
            is_mask &= tested == condition[lane] && other[lane] == Lane::ZERO && taken[lane].modifiers() == 0;
        }
        if is_mask { self.map(Opcode::And, [sources[0], sources[1]]) } else { self.map(Opcode::Movc, sources) }
    }

    /// The candidate at `index`.
    pub(super) fn pick(&mut self, index: Lane, candidates: &[Lanes]) -> Lanes {
        let positions =
            std::array::from_fn(
                |at| if (1..candidates.len()).contains(&at) { Lane::bits(at as u32) } else { Lane::NONE },
            );
        let is_chosen = self.map(Opcode::Ieq, [[index; 4], positions]);
        (1..candidates.len()).fold(candidates[0], |others, at| self.choose([is_chosen[at]; 4], candidates[at], others))
    }

    /// The dot product of floats.
    pub(super) fn dot(&mut self, left: Lanes, right: Lanes) -> Lane {
        let is_precise = self.code.precise.contains(Flags::PRECISE);
        let (mut lefts, mut rights, mut count) = (NO_LANES, NO_LANES, 0);
        for (left, right) in left.into_iter().zip(right).filter(|(left, right)| left.is_some() && right.is_some()) {
            if is_precise || (left != Lane::ZERO && right != Lane::ZERO) {
                (lefts[count], rights[count]) = (left, right);
                count += 1;
            }
        }
        if count < 2 {
            return if count == 0 { Lane::ZERO } else { self.one(Opcode::Mul, [lefts[0], rights[0]]) };
        }
        let opcode = [Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][count - 2];
        let operands = [lefts, rights].map(|lanes| Operand { form: Form::Signed, lanes });
        Lane::temp(self.code.whole(Header::new(opcode, 1), &operands))
    }
}

fn fold(opcode: Opcode, left: u32, right: u32) -> Option<u32> {
    use prismc_abi::Scalar::{F32, I32, U32};
    use prismc_abi::arithmetic::{BinaryOp, binary};
    let (op, scalar) = match opcode {
        Opcode::Add => (BinaryOp::Add, F32),
        Opcode::Mul => (BinaryOp::Mul, F32),
        Opcode::Div => (BinaryOp::Div, F32),
        Opcode::Iadd => (BinaryOp::Add, U32),
        Opcode::Imul => (BinaryOp::Mul, U32),
        Opcode::And => (BinaryOp::And, U32),
        Opcode::Or => (BinaryOp::Or, U32),
        Opcode::Xor => (BinaryOp::Xor, U32),
        Opcode::Ishl => (BinaryOp::Shl, U32),
        Opcode::Ushr => (BinaryOp::Shr, U32),
        Opcode::Ishr => (BinaryOp::Shr, I32),
        _ => return None,
    };
    Some(binary(op, scalar, left.into(), right.into()) as u32)
}
