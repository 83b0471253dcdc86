//! Which outputs depend on which inputs, and on `SV_ViewID`. The runtime uses this to size view instancing, and a
//! driver may use it to drop inputs, so an error must be on the side of dependence.

use prismc_abi::Stage;
use prismc_container::{SignatureKind, Signatures};

use crate::llvm::{Body, Kind, Module, Ty, Val};
use crate::operation::Dx;
use crate::program::Shader;
use crate::select::Access;

/// A bit for each component of a signature's 32 registers.
type Mask = u128;

/// The tables of a shader, in the order of `PSV0`.
#[derive(Default)]
pub struct Dependence {
    /// For each stream of the outputs, and then for the patch constants or primitive outputs.
    pub on_view: [Mask; TARGETS],
    /// For each of those, by input component. A domain shader's last is of its outputs, by patch constant.
    tables: Vec<Mask>,
}

#[derive(Default)]
pub struct Tracer {
    /// By node, the sources that reach it; for a label, those that decide whether it is reached; for an array, those
    /// that reach anything stored in it.
    masks: Vec<Mask>,
    /// By target and component, the sources that reach it.
    reached: Vec<Mask>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Signature(SignatureKind),
    View,
}

pub const PATCH: usize = 4;
const TARGETS: usize = PATCH + 1;
const COMPONENTS: usize = Mask::BITS as usize;
/// Each round carries values once more round every loop. Past this, everything depends on everything.
const MOST_ROUNDS: u32 = 12;

impl Dependence {
    pub fn clear(&mut self) {
        self.on_view = Default::default();
        self.tables.clear();
    }

    /// The components of `target` that depend on one component of its source.
    pub fn get(&self, target: usize, source: u32) -> Mask {
        self.tables.get(target * COMPONENTS + source as usize).copied().unwrap_or(0)
    }

    fn add(&mut self, target: usize, mut sources: Mask, component: usize) {
        if self.tables.len() <= target * COMPONENTS {
            self.tables.resize((target + 1) * COMPONENTS, 0);
        }
        while sources != 0 {
            self.tables[target * COMPONENTS + sources.trailing_zeros() as usize] |= 1 << component;
            sources &= sources - 1;
        }
    }
}

/// The first words of a mask.
pub fn words(mask: Mask, components: u32) -> impl Iterator<Item = u32> {
    (0..components.div_ceil(32)).map(move |word| (mask >> (32 * word)) as u32)
}

impl Tracer {
    pub fn trace(&mut self, llvm: &Module, accesses: &[Access], stage: Stage, uses_view: bool, shader: &mut Shader) {
        let Shader { signatures, dependence, .. } = shader;
        let reads = |kind| accesses.iter().any(|access| !access.is_write && access.kind == kind);
        let sources = [
            (Source::Signature(SignatureKind::Input), reads(SignatureKind::Input)),
            (Source::Signature(SignatureKind::Patch), stage == Stage::Domain && reads(SignatureKind::Patch)),
            (Source::View, uses_view),
        ];
        for (source, _) in sources.into_iter().filter(|&(_, is_read)| is_read) {
            self.masks.clear();
            self.masks.resize(llvm.nodes.len(), 0);
            self.reached.clear();
            for body in &llvm.bodies {
                let own = || accesses.iter().filter(|access| body.nodes.contains(&access.value.index()));
                own().filter(|access| !access.is_write).for_each(|read| self.seed(read, source, signatures));
                let is_settled = (0..MOST_ROUNDS).any(|_| !self.spread(llvm, body, source));
                for write in own().filter(|access| access.is_write) {
                    let sources = if is_settled { self.masks[write.value.index()] } else { Mask::MAX };
                    let (target, components) = (target_of(write, signatures), components(write, signatures));
                    for component in components {
                        match source {
                            Source::View => dependence.on_view[target] |= Mask::from(sources != 0) << component,
                            Source::Signature(SignatureKind::Patch) => dependence.add(PATCH, sources, component),
                            Source::Signature(_) => dependence.add(target, sources, component),
                        }
                        if stage == Stage::Hull && target == 0 {
                            self.reached.resize(COMPONENTS, 0);
                            self.reached[component] |= sources;
                        }
                    }
                }
            }
        }
    }

    fn seed(&mut self, read: &Access, source: Source, signatures: &Signatures) {
        let of_component = |component: usize| match read.kind {
            SignatureKind::Output => self.reached.get(component).copied().unwrap_or(0),
            kind => Mask::from(source == Source::Signature(kind)) << component,
        };
        self.masks[read.value.index()] = components(read, signatures).map(of_component).fold(0, |all, it| all | it);
    }

    /// One pass in program order. Tells whether another could find more.
    fn spread(&mut self, llvm: &Module, body: &Body, source: Source) -> bool {
        let (mut control, mut arrivals, mut has_loop, mut has_grown) = (0, 0, false, false);
        for &value in llvm.schedule(body) {
            let (node, operands) = (&llvm[value], llvm.operands(value));
            let masks = &self.masks;
            let of_all = |values: &[Val]| values.iter().fold(0, |mask, value| mask | masks[value.index()]);
            let mut grow = |masks: &mut [Mask], value: Val, mask: Mask| {
                has_grown |= mask & !masks[value.index()] != 0;
                masks[value.index()] |= mask;
            };
            let mask = match node.kind {
                Kind::Label => {
                    arrivals = masks[value.index()];
                    control = node.bits.checked_sub(1).map_or(arrivals, |earlier| masks[earlier as usize]);
                    continue;
                }
                Kind::Branch | Kind::Switch => {
                    let is_label = |operand: &Val| llvm[*operand].kind == Kind::Label;
                    let decides = operands.iter().find(|operand| !is_label(operand)).map_or(0, |it| masks[it.index()]);
                    for &label in operands.iter().filter(|operand| is_label(operand)) {
                        has_loop |= label < value;
                        grow(&mut self.masks, label, control | decides);
                    }
                    continue;
                }
                Kind::Phi => operands.iter().step_by(2).fold(arrivals, |mask, value| mask | masks[value.index()]),
                Kind::Load => of_all(operands) | masks[array_of(llvm, operands[0]).index()],
                Kind::Store | Kind::Atomic | Kind::CompareExchange => {
                    let array = array_of(llvm, operands[0]);
                    let mask = of_all(operands) | control | masks[array.index()];
                    grow(&mut self.masks, array, mask);
                    mask
                }
                Kind::Call if source == Source::View && Dx::of_call(llvm, value) == Some(Dx::ViewID) => 1,
                Kind::Call if node.ty == Ty::VOID => of_all(operands) | control,
                _ => of_all(operands),
            };
            grow(&mut self.masks, value, mask);
        }
        has_loop && has_grown
    }
}

fn array_of(llvm: &Module, mut pointer: Val) -> Val {
    while matches!(llvm[pointer].kind, Kind::Address | Kind::ConstantAddress | Kind::Cast) {
        pointer = llvm.operands(pointer)[0];
    }
    pointer
}

fn target_of(write: &Access, signatures: &Signatures) -> usize {
    let stream = signatures.list(write.kind)[write.position as usize].stream;
    if write.kind == SignatureKind::Patch { PATCH } else { stream.into() }
}

/// Those that an access may reach; none if its element has no register.
fn components(access: &Access, signatures: &Signatures) -> impl Iterator<Item = usize> {
    let element = &signatures.list(access.kind)[access.position as usize];
    let rows = match (element.place, access.row) {
        (None, _) => 0..0,
        (_, Some(row)) => row..row + 1,
        (_, None) => 0..element.rows,
    };
    let first = element.place.map_or(0, |place| 4 * usize::from(place.row) + usize::from(place.column + access.column));
    rows.map(move |row| first + 4 * row as usize)
}
