//! Attributes in single or double square brackets.

use prismc_abi::arithmetic::to_float;
use prismc_abi::inline_spirv::AnnotationId;
use prismc_abi::{
    DepthTests, Domain, Partitioning, Qualifiers, Resource, ResourceFlags, Scalar, Stage, StageAttributes, Topology,
    TypeId, VulkanBinding,
};
use prismc_base::{Span, Symbol, TokenKind as T};
use smallvec::SmallVec;

use crate::inline_spirv::last_annotation;
use crate::parser::{Parsed, Parser};
use crate::tree::{BranchHint, ExprId, ExprKind, LoopHint};

pub(crate) type Attributes = SmallVec<[(Attribute, Span); 2]>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attribute {
    Loop(LoopHint),
    Branch(BranchHint),

    Stage(Stage),
    Threads([u32; 3]),
    WaveSize([u32; 3]),
    MaxVertexCount(u32),
    Instances(u32),
    Domain(Domain),
    Partitioning(Partitioning),
    Topology(Topology),
    OutputControlPoints(u32),
    MaxTessFactor(f32),
    Tests(DepthTests),
    HelperLanes,
    RootSignature(Symbol),
    PatchConstants(Symbol),
    /// Valid on a function, and without effect on its code.
    FunctionHint,

    Location(u16),
    BlendIndex(u8),
    BuiltIn(Symbol),
    Offset(u32),

    Binding(VulkanBinding),
    CounterBinding(u32),
    InputAttachment(u32),
    ImageFormat(Symbol),
    Flag(ResourceFlags),
    ConstantId(u32),

    RayPayload,
    Spirv(AnnotationId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Loop,
    Branch,
    OtherStatement,
    Function,
    Parameter,
    Field,
    Global,
    Local,
    Struct,
}

/// An attribute as written.
pub(crate) struct Call {
    pub span: Span,
    pub arguments: SmallVec<[ExprId; 3]>,
}

impl Attribute {
    fn applies_to(self, subject: Subject) -> bool {
        use Attribute::*;
        use Subject::{Field, Function, Global, Parameter};
        match self {
            Loop(_) => subject == Subject::Loop,
            Branch(_) => subject == Subject::Branch,
            Location(_) | BlendIndex(_) | BuiltIn(_) => matches!(subject, Function | Parameter | Field),
            Offset(_) => matches!(subject, Field | Global),
            ImageFormat(_) => matches!(subject, Field | Global | Parameter | Subject::Local),
            Binding(_) | CounterBinding(_) | InputAttachment(_) | Flag(_) | ConstantId(_) => subject == Global,
            Spirv(_) => !matches!(subject, Subject::Loop | Subject::Branch | Subject::Struct),
            RayPayload => subject == Subject::Struct,
            _ => subject == Function,
        }
    }

    pub fn apply_to_qualifiers(self, qualifiers: &mut Qualifiers) {
        match self {
            Self::Location(location) => qualifiers.location = Some(location),
            Self::BlendIndex(index) => qualifiers.blend_index = Some(index),
            Self::BuiltIn(name) => qualifiers.built_in = Some(name),
            Self::Spirv(id) => qualifiers.spirv = Some(id),
            Self::Offset(offset) => qualifiers.vulkan_offset = Some(offset),
            _ => {}
        }
    }

    pub fn apply_to_resource(self, resource: &mut Resource) {
        match self {
            Self::Binding(binding) => resource.binding = Some(binding),
            Self::CounterBinding(binding) => resource.counter_binding = Some(binding),
            Self::InputAttachment(index) => resource.input_attachment = Some(index),
            Self::ImageFormat(format) => resource.image_format = Some(format),
            Self::Spirv(id) => resource.spirv = Some(id),
            Self::Flag(flag) => resource.flags |= flag,
            _ => {}
        }
    }

    pub fn apply_to_stage(self, span: Span, stage: &mut StageAttributes) {
        match self {
            Self::Stage(kind) => stage.stage = Some(kind),
            Self::Threads(threads) => stage.threads = Some(threads),
            Self::WaveSize(sizes) => stage.wave_size = Some(sizes),
            Self::MaxVertexCount(count) => stage.max_vertex_count = Some(count),
            Self::Instances(count) => stage.instances = Some(count),
            Self::Domain(domain) => stage.domain = Some(domain),
            Self::Partitioning(partitioning) => stage.partitioning = Some(partitioning),
            Self::Topology(topology) => stage.topology = Some(topology),
            Self::OutputControlPoints(count) => stage.output_control_points = Some(count),
            Self::MaxTessFactor(factor) => stage.max_tess_factor = Some(factor),
            Self::Tests(tests) => stage.tests |= tests,
            Self::HelperLanes => stage.wave_ops_include_helper_lanes = true,
            Self::RootSignature(text) => stage.root_signature = Some((text, span)),
            _ => {}
        }
    }
}

impl Parser<'_> {
    #[inline]
    pub fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::new();
        while self.is(T::LBracket) {
            self.attribute_list(&mut attributes)?;
        }
        Ok(attributes)
    }

    /// Reports the attributes that do not belong on `subject`.
    #[inline]
    pub fn allow_attributes(&mut self, attributes: &[(Attribute, Span)], subject: Subject) {
        for &(attribute, span) in attributes.iter().filter(|(attribute, _)| !attribute.applies_to(subject)) {
            let is_hint = matches!(attribute, Attribute::Loop(_) | Attribute::Branch(_));
            if is_hint || matches!(subject, Subject::Loop | Subject::Branch | Subject::OtherStatement) {
                warn!(self, "attribute-ignored", span, "this attribute has no effect here");
            } else {
                report!(self, "attribute", span, "this attribute is not allowed on this kind of declaration");
            }
        }
    }

    fn attribute_list(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        self.advance();
        let is_double = self.eat(T::LBracket);
        while !self.is(T::RBracket) {
            let attribute = self.attribute(last_annotation(attributes).map(|(id, _)| id))?;
            attributes.extend(attribute);
            if !self.eat(T::Comma) {
                break;
            }
        }
        if is_double {
            self.expect(T::RBracket)?;
        }
        self.expect(T::RBracket)
    }

    /// Yields nothing for an attribute that is ignored.
    fn attribute(&mut self, earlier: Option<AnnotationId>) -> Parsed<Option<(Attribute, Span)>> {
        let first = self.word_token("an attribute")?;
        let is_scoped = self.eat(T::ColonColon);
        let name = if is_scoped { self.word_token("an attribute")?.symbol } else { first.symbol };
        let is_vulkan = is_scoped && self.text(first.symbol) == "vk";
        let mut lowered = SmallVec::<[u8; 40]>::from_slice(self.text(name).as_bytes());
        lowered.make_ascii_lowercase();
        let mut call = Call { span: first.span(), arguments: SmallVec::new() };
        // The arguments of an attribute for another target may name things that exist only there.
        let is_foreign = is_scoped && !(is_vulkan && self.options.spirv);
        if self.is(T::LParen) {
            if is_foreign || lowered[..] == *b"clipplanes" {
                self.skip_group()?;
            } else {
                call.arguments.extend(self.call_arguments()?);
            }
        }
        call.span = self.span_from(first.span());
        let attribute = match (is_foreign, is_vulkan) {
            (true, true) => return Ok(self.foreign_spirv_attribute(&lowered, call.span).zip(Some(call.span))),
            (true, false) => None,
            (false, true) => self.vulkan_attribute(&lowered, &call, earlier)?,
            (false, false) => self.hlsl_attribute(&lowered, &call)?,
        };
        if attribute.is_none() {
            warn!(self, "unknown-attribute", call.span, "unknown attribute `{}` is ignored", self.text(name));
        }
        Ok(attribute.map(|attribute| (attribute, call.span)))
    }

    fn hlsl_attribute(&mut self, name: &[u8], call: &Call) -> Parsed<Option<Attribute>> {
        use Attribute as A;
        let plain = match name {
            b"loop" | b"fastopt" => A::Loop(LoopHint::Loop),
            b"allow_uav_condition" => A::Loop(LoopHint::None),
            b"branch" => A::Branch(BranchHint::Branch),
            b"forcecase" | b"call" => A::Branch(BranchHint::None),
            b"flatten" => A::Branch(BranchHint::Flatten),
            b"earlydepthstencil" => A::Tests(DepthTests::EARLY),
            b"waveopsincludehelperlanes" => A::HelperLanes,
            b"noinline" | b"wavesensitive" => A::FunctionHint,
            b"raypayload" => A::RayPayload,
            _ => return self.hlsl_attribute_with_arguments(name, call),
        };
        // FXC passes over the arguments of a hint, as in `[loop(8)]`.
        if !self.options.fxc {
            self.integers::<0>(call, 0)?;
        }
        Ok(Some(plain))
    }

    fn hlsl_attribute_with_arguments(&mut self, name: &[u8], call: &Call) -> Parsed<Option<Attribute>> {
        use Attribute as A;
        Ok(Some(match name {
            b"unroll" => A::Loop(LoopHint::Unroll(Some(self.integers::<1>(call, 0)?[0]).filter(|&count| count > 0))),
            b"numthreads" => A::Threads(self.integers(call, 3)?),
            b"wavesize" => A::WaveSize(self.wave_size(call)?),
            b"maxvertexcount" => A::MaxVertexCount(self.integer(call)?),
            b"instance" => A::Instances(self.integer(call)?),
            b"outputcontrolpoints" => A::OutputControlPoints(self.integer(call)?),
            b"maxtessfactor" => A::MaxTessFactor(self.float(call)?),
            b"rootsignature" => A::RootSignature(self.string(call)?),
            b"patchconstantfunc" => A::PatchConstants(self.string(call)?),
            b"shader" => A::Stage(self.choice(call, &Stage::ALL.map(|stage| (stage.name(), stage)))?),
            b"domain" => A::Domain(
                self.choice(call, &[("tri", Domain::Triangle), ("quad", Domain::Quad), ("isoline", Domain::Isoline)])?,
            ),
            b"partitioning" => {
                use Partitioning::*;
                let kinds = [
                    ("integer", Integer),
                    ("pow2", Pow2),
                    ("fractional_odd", FractionalOdd),
                    ("fractional_even", FractionalEven),
                ];
                A::Partitioning(self.choice(call, &kinds)?)
            }
            b"outputtopology" => {
                use Topology::*;
                let kinds = [
                    ("point", Point),
                    ("line", Line),
                    ("triangle", Triangle),
                    ("triangle_cw", TriangleCw),
                    ("triangle_ccw", TriangleCcw),
                ];
                A::Topology(self.choice(call, &kinds)?)
            }
            b"experimental" => A::FunctionHint,
            b"clipplanes" => {
                bail!(self, "unsupported", call.span, "`clipplanes` is not supported; write `SV_ClipDistance`")
            }
            _ => return Ok(None),
        }))
    }

    fn vulkan_attribute(
        &mut self,
        name: &[u8],
        call: &Call,
        earlier: Option<AnnotationId>,
    ) -> Parsed<Option<Attribute>> {
        use {Attribute as A, DepthTests as D};
        Ok(Some(match name {
            b"binding" => {
                let [binding, set] = self.integers(call, 1)?;
                A::Binding(VulkanBinding { binding, set: (call.arguments.len() == 2).then_some(set) })
            }
            b"counter_binding" => A::CounterBinding(self.integer(call)?),
            b"input_attachment_index" => A::InputAttachment(self.integer(call)?),
            b"constant_id" => A::ConstantId(self.integer(call)?),
            b"location" => A::Location(self.integer(call)?),
            b"index" => A::BlendIndex(self.integer(call)?),
            b"offset" => A::Offset(self.integer(call)?),
            b"builtin" => A::BuiltIn(self.string(call)?),
            b"image_format" => A::ImageFormat(self.string(call)?),
            b"push_constant" => A::Flag(ResourceFlags::PUSH_CONSTANT),
            b"shader_record_ext" | b"shader_record_nv" => A::Flag(ResourceFlags::SHADER_RECORD),
            b"combinedimagesampler" => A::Flag(ResourceFlags::COMBINED_IMAGE_SAMPLER),
            b"early_and_late_tests" => A::Tests(D::EARLY_AND_LATE),
            b"post_depth_coverage" => A::Tests(D::POST_DEPTH_COVERAGE),
            b"depth_unchanged" => A::Tests(D::DEPTH_UNCHANGED),
            b"stencil_ref_unchanged_front" => A::Tests(D::STENCIL_UNCHANGED_FRONT),
            b"stencil_ref_greater_equal_front" => A::Tests(D::STENCIL_GREATER_EQUAL_FRONT),
            b"stencil_ref_less_equal_front" => A::Tests(D::STENCIL_LESS_EQUAL_FRONT),
            b"stencil_ref_unchanged_back" => A::Tests(D::STENCIL_UNCHANGED_BACK),
            b"stencil_ref_greater_equal_back" => A::Tests(D::STENCIL_GREATER_EQUAL_BACK),
            b"stencil_ref_less_equal_back" => A::Tests(D::STENCIL_LESS_EQUAL_BACK),
            _ => return self.spirv_attribute(name, call, earlier),
        }))
    }

    fn wave_size(&mut self, call: &Call) -> Parsed<[u32; 3]> {
        let sizes @ [least, greatest, preferred] = self.integers(call, 1)?;
        let count = call.arguments.len();
        if !sizes[..count].iter().all(|size| size.is_power_of_two() && (4..=128).contains(size)) {
            bail!(self, "attribute", call.span, "a wave size must be a power of two from 4 to 128");
        }
        if count > 1 && least > greatest || count > 2 && !(least..=greatest).contains(&preferred) {
            bail!(self, "attribute", call.span, "the wave sizes must be the least, the greatest, and one between them");
        }
        Ok(sizes)
    }

    fn count_arguments(&mut self, call: &Call, least: usize, most: usize) -> Parsed<()> {
        let count = call.arguments.len();
        if !(least..=most).contains(&count) {
            let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
            bail!(
                self,
                "attribute",
                call.span,
                "wrong number of arguments: this attribute takes {wanted}, not {count}"
            );
        }
        Ok(())
    }

    /// Those left out are 0.
    pub fn integers<const N: usize>(&mut self, call: &Call, least: usize) -> Parsed<[u32; N]> {
        self.count_arguments(call, least, N)?;
        let mut values = [0; N];
        for (value, &argument) in values.iter_mut().zip(&call.arguments) {
            *value = self.bounded_constant(argument, "the argument of an attribute")?;
        }
        Ok(values)
    }

    pub fn integer<I: TryFrom<i128>>(&mut self, call: &Call) -> Parsed<I> {
        self.count_arguments(call, 1, 1)?;
        self.bounded_constant(call.arguments[0], "the argument of an attribute")
    }

    fn float(&mut self, call: &Call) -> Parsed<f32> {
        self.count_arguments(call, 1, 1)?;
        let argument = self.convert(call.arguments[0], TypeId::F32)?;
        match self.evaluate(argument) {
            Some(bits) => Ok(to_float(Scalar::F32, bits) as f32),
            None => bail!(self, "not-constant", call.span, "the argument of an attribute must be a constant"),
        }
    }

    pub fn string(&mut self, call: &Call) -> Parsed<Symbol> {
        self.count_arguments(call, 1, 1)?;
        match self.program.exprs[call.arguments[0]].kind {
            ExprKind::String(text) => Ok(text),
            _ => bail!(self, "attribute", call.span, "this attribute takes a string"),
        }
    }

    fn choice<C: Copy>(&mut self, call: &Call, choices: &[(&str, C)]) -> Parsed<C> {
        let text = self.string(call)?;
        if let Some(&(_, choice)) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(self.text(text))) {
            return Ok(choice);
        }
        if self.text(text) == "node" {
            bail!(self, "unsupported", call.span, "work graphs are not supported");
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        bail!(self, "attribute", call.span, "the argument must be one of {}", names.join(", "))
    }
}
