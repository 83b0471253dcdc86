//! What the validator demands of an entry point's attributes and signatures.

use prismc_abi::{Declarations, Domain, Side, Stage, SystemValue, Topology};
use prismc_base::{Diagnostics, Span};
use prismc_container::{InterpolationMode, SignatureElement, SignatureKind};
use prismc_ir::EntryPoint;

use crate::program::{Model, Shader};
use crate::routine::Routine;

const MOST_SHARED_BYTES: u32 = 32768;
const MOST_SEMANTIC_LETTERS: usize = 64;

struct Checker<'a> {
    entry: &'a EntryPoint,
    shader: &'a Shader,
    model: &'a mut Model,
    sink: &'a mut Diagnostics,
}

pub fn check(
    entry: &EntryPoint,
    shader: &Shader,
    declarations: Declarations,
    model: &mut Model,
    sink: &mut Diagnostics,
) {
    let mut checker = Checker { entry, shader, model, sink };
    match entry.stage {
        Stage::Compute => checker.group([1024, 1024, 64], 1024),
        Stage::Amplification => checker.mesh_pipeline(),
        Stage::Mesh => checker.mesh(),
        Stage::Hull | Stage::Domain => checker.tessellation(),
        Stage::Geometry => checker.geometry(),
        Stage::Pixel => checker.pixel(),
        _ => {}
    }
    checker.wave_attributes();
    for kind in SignatureKind::ALL {
        let list = shader.signatures.list(kind);
        for (position, element) in list.iter().enumerate() {
            checker.element(kind, element, &list[..position], declarations);
        }
    }
}

/// The functions of a library share the limit. `last` is the one that is blamed.
pub fn check_shared_total(bytes: u32, last: Option<Routine>, sink: &mut Diagnostics) {
    if let Some(routine) = last.filter(|_| bytes > MOST_SHARED_BYTES) {
        let message = format!("there may be {MOST_SHARED_BYTES} bytes of `groupshared` memory, but this uses {bytes}");
        sink.error("direct3d-limit", routine.span, message);
    }
}

impl Checker<'_> {
    fn group(&mut self, most: [u32; 3], most_threads: u32) {
        let threads = self.entry.attributes.threads.unwrap_or_default();
        for ((count, most), axis) in threads.into_iter().zip(most).zip(["x", "y", "z"]) {
            if !(1..=most).contains(&count) {
                self.error(self.entry.span, format!("`numthreads` must be from 1 to {most} in {axis}"));
            }
        }
        self.at_most(threads.into_iter().fold(1, u32::saturating_mul), most_threads, "threads in a group");
    }

    fn mesh_pipeline(&mut self) {
        self.model.require(5, "a mesh or amplification shader", self.entry.span, self.sink);
        self.group([128; 3], 128);
        self.at_most(self.shader.payload_bytes[0], 16384, "bytes of payload");
    }

    fn mesh(&mut self) {
        self.mesh_pipeline();
        if !self.model.is_library {
            self.at_most(self.shader.shared_bytes, 28672, "bytes of `groupshared` memory");
        }
        let [vertices, primitives] = self.entry.mesh_limits;
        self.at_most(vertices, 256, "vertices");
        self.at_most(primitives, 256, "primitives");
        let rows = [SignatureKind::Output, SignatureKind::Patch].map(|kind| self.shader.signatures.rows(kind, 0));
        self.at_most(rows[0] + rows[1], 32, "registers of vertex and primitive outputs");
        let bytes = |kind, count: u32| 4 * self.scalars(kind) * count.min(256).next_multiple_of(32);
        let outputs = bytes(SignatureKind::Output, vertices) + bytes(SignatureKind::Patch, primitives);
        self.at_most(outputs, 32768, "bytes of outputs");
        self.at_most(outputs.saturating_add(self.shader.payload_bytes[0]), 48128, "bytes of outputs and payload");
        let is_flat = matches!(self.entry.attributes.topology, Some(Topology::Line | Topology::Triangle));
        self.demand(is_flat, "a mesh shader's `outputtopology` must be `line` or `triangle`");
    }

    fn tessellation(&mut self) {
        let attributes = &self.entry.attributes;
        self.at_most(self.entry.input_control_points, 32, "input control points");
        let (edges, insides) = match attributes.domain {
            Some(Domain::Isoline) => (2, 0),
            Some(Domain::Triangle) => (3, 1),
            _ => (4, 2),
        };
        for (value, wanted) in [(SystemValue::TessFactor, edges), (SystemValue::InsideTessFactor, insides)] {
            let mut factors = self.with_value(SignatureKind::Patch, value).peekable();
            let span = factors.peek().map_or(self.entry.span, |first| self.entry.elements[first.element].span);
            let (rows, columns) = factors.fold((0, 1), |(rows, columns), it| (rows + it.rows, it.columns.max(columns)));
            if (rows, columns) != (wanted, 1) && (rows > 0 || self.entry.stage == Stage::Hull) {
                self.error(span, format!("in this domain `{}` must be an array of {wanted} scalars", value.semantic()));
            }
        }
        if self.entry.stage == Stage::Domain {
            return;
        }
        let points = attributes.output_control_points.unwrap_or(0);
        self.at_most(points, 32, "output control points");
        self.at_most(self.scalars(SignatureKind::Output).saturating_mul(points), 3968, "scalars in all control points");
        let has_outputs = !self.shader.signatures.list(SignatureKind::Output).is_empty();
        self.demand(points > 0 || !has_outputs, "a hull shader with outputs needs at least one control point");
        let suits_domain = match attributes.topology {
            Some(Topology::Line) => edges == 2,
            Some(Topology::TriangleCw | Topology::TriangleCcw) => edges > 2,
            topology => topology == Some(Topology::Point),
        };
        self.demand(suits_domain, "this `outputtopology` does not suit the domain");
        let is_in_range = attributes.max_tess_factor.is_none_or(|factor| (1.0..=64.0).contains(&factor));
        self.demand(is_in_range, "`maxtessfactor` must be from 1 to 64");
    }

    fn geometry(&mut self) {
        let (attributes, outputs) = (&self.entry.attributes, self.shader.signatures.list(SignatureKind::Output));
        let vertices = attributes.max_vertex_count.unwrap_or(0);
        self.at_most(vertices, 1024, "vertices");
        self.at_most(self.scalars(SignatureKind::Output).saturating_mul(vertices), 1024, "scalars in all its vertices");
        self.demand((1..=32).contains(&attributes.instances.unwrap_or(1)), "`instance` must be from 1 to 32");
        let is_single = outputs.iter().all(|element| element.stream == 0);
        self.demand(is_single || attributes.topology == Some(Topology::Point), "only point streams can be several");
        self.demand(attributes.topology.is_some(), "a geometry shader needs an output stream");
    }

    fn pixel(&mut self) {
        use InterpolationMode::{NoPerspectiveCentroid, NoPerspectiveSample};
        use SystemValue::*;
        let has = |value| self.entry.elements.items.iter().any(|element| element.system_value == Some(value));
        let is_read =
            |value| self.entry.elements.items.iter().any(|it| (it.system_value, it.side) == (Some(value), Side::Input));
        let depths = [Depth, DepthGreaterEqual, DepthLessEqual].map(has);
        let both_coverages = is_read(Coverage) && is_read(InnerCoverage);
        self.demand(
            depths.iter().filter(|&&is_written| is_written).count() <= 1,
            "a pixel shader has one depth output",
        );
        self.demand(!both_coverages, "a shader cannot read both `SV_Coverage` and `SV_InnerCoverage`");
        let inputs = self.shader.signatures.list(SignatureKind::Input);
        let is_centred =
            |it: &SignatureElement| !matches!(it.interpolation, NoPerspectiveCentroid | NoPerspectiveSample);
        let position = self.with_value(SignatureKind::Input, Position).find(|position| is_centred(position));
        if let Some(position) = position.filter(|_| (depths[1] || depths[2]) && !runs_per_sample(inputs)) {
            let message = "with a conservative depth output, `SV_Position` must be `centroid` or `sample`";
            self.error(self.entry.elements[position.element].span, message);
        }
        let mut weights =
            self.with_value(SignatureKind::Input, Barycentrics).map(|it| has_perspective(it.interpolation));
        let are_alike = weights.next().is_some_and(|first| weights.next() == Some(first));
        self.demand(!are_alike, "of two `SV_Barycentrics` inputs, exactly one must be `noperspective`");
    }

    fn wave_attributes(&mut self) {
        let (attributes, span) = (&self.entry.attributes, self.entry.span);
        if attributes.wave_ops_include_helper_lanes {
            self.model.require(7, "`WaveOpsIncludeHelperLanes`", span, self.sink);
        }
        let Some([least, most, preferred]) = attributes.wave_size else { return };
        self.model.require(6, "`WaveSize`", span, self.sink);
        self.model.require(if most > least { 8 } else { 0 }, "a range in `WaveSize`", span, self.sink);
        self.demand(self.entry.stage == Stage::Compute, "only a compute shader can have `WaveSize`");
        let is_size = |size: u32| size.is_power_of_two() && (4..=128).contains(&size);
        let is_within = |size, most| size == 0 || (is_size(size) && (least..=most).contains(&size));
        let is_valid = is_size(least) && is_within(most, 128) && is_within(preferred, most);
        self.demand(is_valid, "`WaveSize` takes powers of two from 4 to 128: the least, the greatest and one between");
    }

    fn element(
        &mut self,
        kind: SignatureKind,
        element: &SignatureElement,
        earlier: &[SignatureElement],
        declarations: Declarations,
    ) {
        use SystemValue::*;
        let (span, name) = (self.entry.elements[element.element].span, declarations.symbols.text(element.semantic));
        let overlaps = |other: &SignatureElement| {
            let start = element.index.max(other.index);
            other.stream == element.stream
                && start - element.index < element.rows
                && start - other.index < other.rows
                && name.eq_ignore_ascii_case(declarations.symbols.text(other.semantic))
        };
        let is_output =
            kind == if self.entry.stage == Stage::Hull { SignatureKind::Patch } else { SignatureKind::Output };
        let is_whole = element.used_in_any_row() == element.mask() >> element.first_column();
        let problem = match element.system_value {
            _ if earlier.iter().any(overlaps) => "shares an index with an earlier use of that semantic",
            None if name.len() > MOST_SEMANTIC_LETTERS => "is longer than 64 characters",
            None | Some(Target) => return,
            Some(Position) if (element.rows, element.columns) != (1, 4) => "must be a `float4`",
            Some(Barycentrics) if element.columns != 3 => "must be a `float3`",
            Some(Barycentrics) if element.interpolation == InterpolationMode::Constant => "must be interpolated",
            Some(_) if is_output && !is_whole => "must have all its components written",
            Some(Barycentrics) => return self.model.require(1, "`SV_Barycentrics`", span, self.sink),
            Some(ShadingRate) => return self.model.require(4, "`SV_ShadingRate`", span, self.sink),
            Some(_) => return,
        };
        self.error(span, format!("`{name}` {problem}"));
    }

    fn with_value(&self, kind: SignatureKind, value: SystemValue) -> impl Iterator<Item = SignatureElement> + use<> {
        let matching = self.shader.signatures.list(kind).iter().filter(|element| element.system_value == Some(value));
        matching.copied().collect::<smallvec::SmallVec<[_; 4]>>().into_iter()
    }

    fn scalars(&self, kind: SignatureKind) -> u32 {
        self.shader.signatures.list(kind).iter().map(|element| element.rows * u32::from(element.columns)).sum()
    }

    fn at_most(&mut self, count: u32, most: u32, what: &str) {
        if count > most {
            let stage = self.entry.stage.name();
            self.error(self.entry.span, format!("a {stage} shader may have {most} {what}, but this has {count}"));
        }
    }

    fn demand(&mut self, holds: bool, message: &str) {
        if !holds {
            self.error(self.entry.span, message);
        }
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.sink.error("direct3d-limit", span, message);
    }
}

pub fn runs_per_sample(inputs: &[SignatureElement]) -> bool {
    inputs.iter().any(|it| it.interpolation.is_per_sample() || it.system_value == Some(SystemValue::SampleIndex))
}

fn has_perspective(mode: InterpolationMode) -> bool {
    matches!(mode, InterpolationMode::Linear | InterpolationMode::LinearCentroid | InterpolationMode::LinearSample)
}
