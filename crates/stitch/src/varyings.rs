//! Gives semantics to the vertex inputs, interpolators and pixel outputs of a pass.

use prismc_base::Diagnostics;

use crate::Profile;
use crate::parse::{Declaration, Effect, Section};
use crate::plan::{PassPlan, is_uniform};
use crate::types::{self, Numeric};

const MOST_VERTEX_INPUTS: u32 = 16;
const MOST_TARGETS: u32 = 4;
/// Model 2 has two colours besides these; model 3 has ten interpolators of any kind.
const MOST_MODEL_2_TEXTURE_COORDINATES: u32 = 8;
const MOST_INTERPOLATORS: u32 = 10;

pub struct Varying<'a> {
    pub declaration: &'a Declaration<'a>,
    pub ty: Numeric,
    pub semantic: Semantic<'a>,
    /// For a vertex input that another declaration reads more widely: that one's member and its place among the
    /// member's varyings.
    pub copy_of: Option<(usize, usize)>,
}

/// A run of indices under one name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Semantic<'a> {
    pub name: &'a str,
    pub index: u32,
    rows: u32,
}

impl<'a> Semantic<'a> {
    fn written(text: &'a str, rows: u32) -> Self {
        let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Self { name, index: text[name.len()..].parse().unwrap_or(0), rows }
    }

    fn end(self) -> u32 {
        self.index.saturating_add(self.rows)
    }

    fn overlaps(self, other: Self) -> bool {
        self.name.eq_ignore_ascii_case(other.name) && self.index < other.end() && other.index < self.end()
    }
}

pub fn assign<'a>(plan: &mut PassPlan<'a>, effect: &Effect, profile: Profile, diagnostics: &mut Diagnostics) {
    for position in 0..plan.members.len() {
        let declarations = plan.members[position].declarations.iter().filter(|declared| !is_uniform(declared));
        plan.members[position].varyings =
            declarations.filter_map(|declared| measure(plan, effect, declared, diagnostics)).collect();
    }
    for section in [Section::Vertex, Section::Interpolators, Section::PixelOutputs] {
        let taken = number(plan, section, diagnostics);
        check_count(plan, section, &taken, profile, diagnostics);
    }
}

/// A varying with its written semantic, or with one that has no name yet.
fn measure<'a>(
    plan: &PassPlan,
    effect: &Effect,
    declaration: &'a Declaration<'a>,
    diagnostics: &mut Diagnostics,
) -> Option<Varying<'a>> {
    let length = declaration.length.map_or(Some(1), |length| array_length(plan, effect, length.text));
    let (ty, span) = (types::numeric(declaration.ty), declaration.name.span);
    let Some((ty, length)) = ty.zip(length) else {
        let message = "this must be a scalar, a vector or a matrix, or an array of them whose size is a number or a macro for one";
        diagnostics.error("varying-type", span, message);
        return None;
    };
    let semantic =
        Semantic::written(declaration.semantic.map_or("", |written| written.text), ty.rows.saturating_mul(length));
    Some(Varying { declaration, ty, semantic, copy_of: None })
}

fn array_length(plan: &PassPlan, effect: &Effect, written: &str) -> Option<u32> {
    written.parse().ok().or_else(|| {
        let headers =
            effect.headers.iter().chain(plan.members.iter().flat_map(|member| &member.instance.fragment.headers));
        let mut lines = headers.flat_map(|header| header.tokens.windows(3));
        lines.find(|line| line[0].is("define") && line[1].is(written))?[2].text.parse().ok()
    })
}

/// Settles the written semantics, numbers the rest, and returns all that are in use.
fn number<'a>(plan: &mut PassPlan<'a>, section: Section, diagnostics: &mut Diagnostics) -> Vec<Semantic<'a>> {
    let (fixed, automatic) = match section {
        Section::Vertex => (None, "TEXCOORD"),
        Section::Interpolators => (Some("POSITION"), "TEXCOORD"),
        _ => (Some("COLOR"), "COLOR"),
    };
    let members = plan.members.iter().enumerate();
    let all = members.flat_map(|(member, found)| (0..found.varyings.len()).map(move |at| (member, at)));
    let places: Vec<_> =
        all.filter(|&(member, at)| plan.members[member].varyings[at].declaration.section == section).collect();
    let mut taken: Vec<Semantic> = fixed.map(|name| Semantic::written(name, 1)).into_iter().collect();
    let mut unnumbered = Vec::new();
    for &(member, at) in &places {
        let Varying { semantic, declaration, .. } = plan.members[member].varyings[at];
        let copy_of = (section == Section::Vertex).then(|| widest(plan, &places, semantic)).flatten();
        let is_repeat = taken.iter().any(|other| other.overlaps(semantic));
        if copy_of.is_some_and(|widest| widest != (member, at)) {
            plan.members[member].varyings[at].copy_of = copy_of;
        } else if semantic.name.is_empty() || is_repeat && section == Section::Interpolators {
            unnumbered.push((member, at));
        } else if is_repeat {
            let message = format!("the semantic `{}{}` is already taken", semantic.name, semantic.index);
            plan.error(diagnostics, "repeated-semantic", declaration.name.span, message);
        } else {
            taken.push(semantic);
        }
    }
    for (member, at) in unnumbered {
        let semantic = &mut plan.members[member].varyings[at].semantic;
        (semantic.name, semantic.index) = (automatic, 0);
        while let Some(other) = taken.iter().find(|other| other.overlaps(*semantic)) {
            semantic.index = other.end();
        }
        taken.push(*semantic);
    }
    taken.split_off(usize::from(section == Section::Interpolators))
}

/// The first of the widest vertex inputs that have this written semantic and as many rows.
fn widest(plan: &PassPlan, places: &[(usize, usize)], semantic: Semantic) -> Option<(usize, usize)> {
    let varying = |&(member, at): &(usize, usize)| &plan.members[member].varyings[at];
    let is_same =
        |other: Semantic| other.overlaps(semantic) && (other.index, other.rows) == (semantic.index, semantic.rows);
    let same = places.iter().rev().filter(|place| !semantic.name.is_empty() && is_same(varying(place).semantic));
    same.max_by_key(|place| (varying(place).ty.columns, varying(place).ty.is_float)).copied()
}

fn check_count(plan: &PassPlan, section: Section, taken: &[Semantic], profile: Profile, diagnostics: &mut Diagnostics) {
    let rows = |is_counted: &dyn Fn(&Semantic) -> bool| {
        taken
            .iter()
            .filter(|semantic| is_counted(semantic))
            .fold(0u32, |sum, semantic| sum.saturating_add(semantic.rows))
    };
    let is_colour = |semantic: &Semantic| semantic.name.eq_ignore_ascii_case("COLOR");
    let (what, count, most) = match (section, profile) {
        (Section::Vertex, _) => ("vertex inputs", rows(&|_| true), MOST_VERTEX_INPUTS),
        (Section::Interpolators, Profile::Model2) => {
            ("interpolators besides colours", rows(&|semantic| !is_colour(semantic)), MOST_MODEL_2_TEXTURE_COORDINATES)
        }
        (Section::Interpolators, Profile::Model3) => ("interpolators", rows(&|_| true), MOST_INTERPOLATORS),
        _ => (
            "render targets",
            taken.iter().filter(|semantic| is_colour(semantic)).map(|colour| colour.end()).max().unwrap_or(0),
            MOST_TARGETS,
        ),
    };
    if count > most {
        let last = plan.members.iter().flat_map(|member| member.varyings(section)).last();
        let message = format!("the pass needs {count} {what}, and profile {} has {most}", profile.name());
        plan.error(
            diagnostics,
            "too-many-varyings",
            last.map_or(plan.pass.span, |last| last.declaration.name.span),
            message,
        );
    }
}
