//! Root signatures: from their text to the `RTS0` part, and whether one covers a shader's bindings.

mod check;
mod parse;

use prismc_abi::RegisterClass;

use crate::{Bytes, Container};

/// Reusable: [`parse`](Self::parse) replaces its contents.
#[derive(Default)]
pub struct RootSignature {
    version: RootSignatureVersion,
    flags: u32,
    parameters: Vec<Parameter>,
    /// Those of every parameter, in order, and of the static samplers between them.
    ranges: Vec<Range>,
    samplers: Vec<[u32; SAMPLER_WORDS]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RootSignatureVersion {
    V1_0 = 1,
    #[default]
    V1_1 = 2,
}

/// A subobject says which it is; any other root signature says so with its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootSignatureScope {
    Unstated,
    Global,
    Local,
}

struct Parameter {
    kind: Kind,
    visibility: u32,
    ranges: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Table,
    Constants(u32),
    Descriptor,
    StaticSampler,
}

#[derive(Clone, Copy)]
struct Range {
    owner: Kind,
    class: RegisterClass,
    first: u32,
    count: u32,
    space: u32,
    flags: u32,
    offset: u32,
    visibility: u32,
}

const UNBOUNDED: u32 = u32::MAX;
const APPEND: u32 = u32::MAX;
const VISIBLE_TO_ALL: u32 = 0;
const LOCAL_ROOT_SIGNATURE: u32 = 0x80;
const SAMPLER_WORDS: usize = 13;
const HEADER_BYTES: usize = 24;
const PARAMETER_BYTES: usize = 12;

impl RootSignature {
    /// Appends the serialised form, which is the contents of an `RTS0` part.
    pub fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        let (parameters, samplers) = (self.parameters.len() as u32, self.samplers.len() as u32);
        out.words(&[self.version as u32, parameters, HEADER_BYTES as u32, samplers, 0, self.flags]);
        out.resize(out.len() + PARAMETER_BYTES * self.parameters.len(), 0);
        for (index, parameter) in self.parameters.iter().enumerate() {
            let payload = (out.len() - start) as u32;
            let kind = self.write_payload(parameter, payload, out);
            for (word, value) in [kind, parameter.visibility, payload].into_iter().enumerate() {
                out.set_word(start + HEADER_BYTES + PARAMETER_BYTES * index + 4 * word, value);
            }
        }
        out.set_word(start + HEADER_BYTES - 8, (out.len() - start) as u32);
        out.words(self.samplers.as_flattened());
    }

    /// Appends a container that holds nothing else, as the `rootsig_1_x` profiles ask.
    pub fn write_container(&self, out: &mut Vec<u8>) {
        let mut container = Container::begin(out, 1);
        container.part(*b"RTS0", |out| self.write(out));
        container.finish();
    }

    /// Returns the `D3D12_ROOT_PARAMETER_TYPE`.
    fn write_payload(&self, parameter: &Parameter, at: u32, out: &mut Vec<u8>) -> u32 {
        let ranges = &self.ranges[parameter.ranges.clone()];
        let flags = |range: &Range, out: &mut Vec<u8>| {
            if self.version == RootSignatureVersion::V1_1 {
                out.word(range.flags);
            }
        };
        match parameter.kind {
            Kind::Table => {
                out.words(&[ranges.len() as u32, at + 8]);
                for range in ranges {
                    out.words(&[[2, 0, 1, 3][range.class as usize], range.count, range.first, range.space]);
                    flags(range, out);
                    out.word(range.offset);
                }
                0
            }
            Kind::Constants(count) => {
                out.words(&[ranges[0].first, ranges[0].space, count]);
                1
            }
            Kind::Descriptor => {
                out.words(&[ranges[0].first, ranges[0].space]);
                flags(&ranges[0], out);
                2 + ranges[0].class as u32
            }
            Kind::StaticSampler => unreachable!("a static sampler is no parameter"),
        }
    }
}

impl Range {
    fn last(&self) -> u32 {
        if self.count == UNBOUNDED { u32::MAX } else { self.first.saturating_add(self.count - 1) }
    }
}
