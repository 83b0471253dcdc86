//! What Direct3D demands of a root signature, alone and beside a shader.

use prismc_abi::{Declarations, ObjectKind, RegisterClass, ResourceId, Stage};
use prismc_base::{Diagnostics, Span};
use smallvec::SmallVec;

use super::{APPEND, Kind, LOCAL_ROOT_SIGNATURE, Range, RootSignature, RootSignatureScope, UNBOUNDED, VISIBLE_TO_ALL};
use crate::binding::register_name;
use crate::{Binding, Bindings};

const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;
const DESCRIPTORS_VOLATILE: u32 = 0x1;
const DATA_STATIC: u32 = 0x8;
const DATA_FLAGS: u32 = 0xe;
const VISIBILITIES: usize = 8;

impl RootSignature {
    /// Reports each binding that `stage` cannot reach. `span` is the root signature's.
    pub fn check_bindings(
        &self,
        stage: Stage,
        bindings: &Bindings,
        has_counter: &dyn Fn(ResourceId) -> bool,
        declarations: Declarations,
        span: Span,
        sink: &mut Diagnostics,
    ) {
        let (visibility, denial) = match stage {
            Stage::Vertex => (1, 0x2),
            Stage::Hull => (2, 0x4),
            Stage::Domain => (3, 0x8),
            Stage::Geometry => (4, 0x10),
            Stage::Pixel => (5, 0x20),
            Stage::Amplification => (6, 0x100),
            Stage::Mesh => (7, 0x200),
            _ => (VISIBLE_TO_ALL, 0),
        };
        let visible = self.sorted(|range| range.visibility == VISIBLE_TO_ALL || range.visibility == visibility);
        for binding in bindings.list() {
            let problem = match covering(&visible, binding) {
                _ if self.flags & denial != 0 => "denies this stage all access, but it uses",
                None => "does not give this stage every register of",
                Some(range) if range.owner != Kind::Descriptor => continue,
                Some(_) if has_counter(binding.resource) => "has a root descriptor, which holds no counter, for",
                Some(_) if is_typed(binding.object.kind) => "has a root descriptor, which holds no format, for",
                Some(_) => continue,
            };
            let resource = &declarations.resources[binding.resource];
            let name = declarations.symbols.text(resource.name);
            let register = register_name(binding.class, binding.first, binding.space);
            let message = format!("the root signature {problem} `{name}` at {register}");
            sink.error("root-signature-mismatch", resource.span, message).label(span, "the root signature");
        }
    }

    pub(super) fn validate(&self, scope: RootSignatureScope) -> Result<(), String> {
        if scope == RootSignatureScope::Global && self.flags & LOCAL_ROOT_SIGNATURE != 0 {
            return Err("a global root signature cannot have `LOCAL_ROOT_SIGNATURE`".into());
        }
        for range in &self.ranges {
            if let Some(problem) = range.problem() {
                return Err(format!("{} {problem}", range.name()));
            }
        }
        for table in self.parameters.iter().filter(|parameter| parameter.kind == Kind::Table) {
            validate_table(&self.ranges[table.ranges.clone()])?;
        }
        self.validate_overlaps()
    }

    fn validate_overlaps(&self) -> Result<(), String> {
        let sorted = self.sorted(|_| true);
        for file in sorted.chunk_by(|a, b| (a.class, a.space) == (b.class, b.space)) {
            let mut reach = [None; VISIBILITIES];
            for range in file {
                let own = range.visibility as usize;
                let collides = |other: usize| own == other || own.min(other) == VISIBLE_TO_ALL as usize;
                if (0..VISIBILITIES).any(|other| collides(other) && reach[other] >= Some(range.first)) {
                    return Err(format!("{} is bound twice", range.name()));
                }
                reach[own] = Some(range.last());
            }
        }
        Ok(())
    }

    fn sorted(&self, keep: impl Fn(&Range) -> bool) -> SmallVec<[&Range; 32]> {
        let mut ranges: SmallVec<[_; 32]> = self.ranges.iter().filter(|range| keep(range)).collect();
        ranges.sort_unstable_by_key(|range| (range.class, range.space, range.first));
        ranges
    }
}

impl Range {
    fn name(&self) -> String {
        register_name(self.class, self.first, self.space)
    }

    fn problem(&self) -> Option<&'static str> {
        let data = self.flags & DATA_FLAGS;
        Some(match self.count {
            0 => "has no descriptors",
            count if count != UNBOUNDED && self.first.checked_add(count - 1).is_none() => "runs past the last register",
            _ if self.space >= FIRST_RESERVED_SPACE => "is in a reserved space",
            _ if data != 0 && self.class == RegisterClass::Sampler => "is a sampler, which takes no `DATA_` flag",
            _ if data.count_ones() > 1 => "has more than one `DATA_` flag",
            _ if data == DATA_STATIC && self.flags & DESCRIPTORS_VOLATILE != 0 => {
                "has both `DATA_STATIC` and `DESCRIPTORS_VOLATILE`"
            }
            _ => return None,
        })
    }
}

fn validate_table(ranges: &[Range]) -> Result<(), String> {
    const SLOTS: u64 = 1 << 32;
    let samplers = ranges.iter().filter(|range| range.class == RegisterClass::Sampler).count();
    if samplers != 0 && samplers != ranges.len() {
        return Err("a descriptor table mixes samplers with other resources".into());
    }
    let mut end = 0;
    for range in ranges {
        let start = if range.offset == APPEND { end } else { range.offset.into() };
        end = if range.count == UNBOUNDED { SLOTS } else { start + u64::from(range.count) };
        if start == SLOTS {
            return Err(format!("{} follows an unbounded range, so it needs an `offset`", range.name()));
        } else if end > SLOTS {
            return Err(format!("{} runs past the end of its table", range.name()));
        }
    }
    Ok(())
}

/// An unbounded array needs only its first register.
fn covering<'a>(sorted: &[&'a Range], binding: &Binding) -> Option<&'a Range> {
    let start = (binding.class, binding.space, binding.first);
    let range = *sorted[..sorted.partition_point(|range| (range.class, range.space, range.first) <= start)].last()?;
    let last = if binding.count == 0 { binding.first } else { binding.last() };
    ((range.class, range.space) == (binding.class, binding.space) && range.last() >= last).then_some(range)
}

fn is_typed(kind: ObjectKind) -> bool {
    kind.dimensions() > 0 || kind == ObjectKind::TextureBuffer
}
