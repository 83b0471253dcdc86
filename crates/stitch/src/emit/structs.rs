//! The structs of each instance, and those of a pass that join them.

use super::{Emitter, PassCode};
use crate::parse::{Section, Stage};
use crate::plan::{Member, PassPlan};
use crate::varyings::Varying;

const SECTIONS: [(Section, &str); 3] =
    [(Section::Vertex, "VERTEXINPUT"), (Section::Interpolators, "PIXELINPUT"), (Section::PixelOutputs, "PIXELOUTPUT")];

pub struct StructNames {
    /// For each member, by the order of [`SECTIONS`].
    members: Vec<[String; 3]>,
    /// By stage.
    pub inputs: [String; 2],
    pub outputs: [String; 2],
}

impl StructNames {
    pub fn of(&self, member: usize, section: Section) -> &str {
        &self.members[member][SECTIONS.iter().position(|known| known.0 == section).expect("the section holds varyings")]
    }
}

impl Stage {
    /// What a fragment's `INPUT` holds.
    pub(super) fn input_section(self) -> Section {
        [Section::Vertex, Section::Interpolators][self as usize]
    }

    /// What `output(f, ...)` writes.
    pub(super) fn output_section(self) -> Section {
        [Section::Interpolators, Section::PixelOutputs][self as usize]
    }
}

/// With `has_short_names`, passes share an instance's struct unless it differs between them.
pub fn name_all<'a>(plans: &'a [PassPlan], has_short_names: bool) -> impl Iterator<Item = StructNames> + 'a {
    let is_shared = move |member: &Member, section| {
        let fields = |member: &Member| {
            member
                .varyings(section)
                .map(|field| (field.declaration.name.span, field.semantic.name.to_owned(), field.semantic.index))
                .collect::<Vec<_>>()
        };
        let mut others = plans.iter().flat_map(|plan| &plan.members).filter(|other| other.number == member.number);
        has_short_names && others.all(|other| fields(other) == fields(member))
    };
    plans.iter().map(move |plan| {
        let own = |member: &Member| {
            SECTIONS.map(|(section, kind)| match is_shared(member, section) {
                true => [&member.instance.name, "_", kind].concat(),
                false => [&plan.prefix, "_", &member.instance.name, "_", kind].concat(),
            })
        };
        let joined =
            |kind| if has_short_names { [kind, "_", &plan.prefix] } else { [&plan.prefix, "_", kind] }.concat();
        StructNames {
            members: plan.members.iter().map(own).collect(),
            inputs: ["VERTEXINPUT", "PIXELINPUT"].map(joined),
            outputs: ["VERTEXOUTPUT", "PIXELOUTPUT"].map(joined),
        }
    })
}

/// Whether some of a member's vertex inputs are copies, so that the pass reads a struct of the others in its place.
pub fn has_copies(member: &Member) -> bool {
    member.varyings.iter().any(|varying| varying.copy_of.is_some())
}

pub fn writes_depth(plan: &PassPlan) -> bool {
    let mut blocks = plan.members.iter().flat_map(|member| member.blocks).flatten();
    blocks.any(|block| block.outline.tokens.iter().any(|token| token.is("gDepth")))
}

impl Emitter<'_> {
    pub(super) fn structs(&mut self, PassCode { plan, structs, .. }: &PassCode) {
        self.out.paragraph();
        for (position, member) in plan.members.iter().enumerate() {
            for (section, _) in SECTIONS {
                self.own_struct(member, structs.of(position, section), member.varyings(section));
            }
            if has_copies(member) {
                let read = member.varyings(Section::Vertex).filter(|varying| varying.copy_of.is_none());
                self.own_struct(member, &attributes_name(plan, member), read);
            }
        }
        for stage in Stage::BOTH.into_iter().filter(|&stage| plan.has_stage(stage)) {
            let fixed = match stage {
                Stage::Vertex => "    float4 position : POSITION;\n",
                Stage::Pixel if writes_depth(plan) => "    float4 color : COLOR0;\n    float depth : DEPTH;\n",
                Stage::Pixel => "    float4 color : COLOR0;\n",
            };
            self.joined_struct(plan, structs, &structs.inputs[stage as usize], "", stage.input_section());
            self.joined_struct(plan, structs, &structs.outputs[stage as usize], fixed, stage.output_section());
        }
    }

    fn own_struct<'v>(&mut self, member: &Member, name: &str, fields: impl Iterator<Item = &'v Varying<'v>>) {
        if !self.claim(name, member.instance.span) {
            return;
        }
        self.out.mark(member.instance.span).push(["struct ", name, " {"]);
        for Varying { declaration, ty, semantic, .. } in fields {
            // Each row takes one semantic index.
            self.out.push([if ty.is_matrix && !declaration.ty[0].text.ends_with("_major") {
                " row_major "
            } else {
                " "
            }]);
            self.type_name(declaration.ty);
            self.out.push([" "]).token(declaration.name);
            self.array_size(declaration);
            self.out.mark(declaration.semantic.unwrap_or(declaration.name).span);
            self.out.push([" : ", semantic.name, &semantic.index.to_string(), ";"]);
        }
        self.out.push([" };\n"]);
    }

    /// An output struct has fixed fields, and leaves out the members that add nothing.
    fn joined_struct(&mut self, plan: &PassPlan, structs: &StructNames, name: &str, fixed: &str, section: Section) {
        self.claim(name, plan.pass.span);
        self.out.paragraph().mark(plan.pass.span).push(["struct ", name, "\n{\n", fixed]);
        for (position, member) in plan.members.iter().enumerate() {
            if fixed.is_empty() || member.varyings(section).next().is_some() {
                let reduced = (section == Section::Vertex && has_copies(member)).then(|| attributes_name(plan, member));
                let ty = reduced.as_deref().unwrap_or(structs.of(position, section));
                self.out.mark(member.instance.span).push(["    ", ty, " ", &member.instance.name, ";\n"]);
            }
        }
        self.out.push(["};\n"]);
    }
}

fn attributes_name(plan: &PassPlan, member: &Member) -> String {
    [&plan.prefix, "_", &member.instance.name, "_ATTRIBUTES"].concat()
}
