//! What a build remembers for the next, in the output folder.

use serde::{Deserialize, Serialize};

use crate::digest::{Digest, Stamp};
use crate::inputs::{Hashes, Observation};

/// Opens the file. A state of another version is as good as none.
const HEADER: &[u8] = b"prismc build state 1\n";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// Of the program that built.
    pub revision: String,
    pub hashes: Hashes,
    pub observations: Vec<Observation>,
    /// Those of the plan's tasks, then those of its sequel.
    pub waves: [Vec<Record>; 2],
    pub pack: Option<Output>,
}

/// What became of one step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub source: String,
    pub variant: String,
    pub macros: String,
    pub layer: usize,
    /// That of the action. `None` if the step failed, in which case its outputs are older ones.
    pub(crate) key: Option<Digest>,
    /// Indices of the state's observations.
    pub(crate) inputs: Vec<u32>,
    pub outputs: Vec<Output>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub path: String,
    pub digest: Digest,
    pub is_entry: bool,
    /// `None` if the file has to be hashed to be believed.
    pub(crate) stamp: Option<Stamp>,
}

impl State {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        Digest::of(HEADER).unseal(bytes.strip_prefix(HEADER)?)
    }

    pub fn encode(&self) -> Vec<u8> {
        [HEADER, &Digest::of(HEADER).seal(self)].concat()
    }

    /// The outputs that are files.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut Output> {
        let outputs = self.waves.iter_mut().flatten().flat_map(|record| &mut record.outputs);
        outputs.filter(|output| !output.is_entry).chain(&mut self.pack)
    }

    /// Drops the observations that no record refers to.
    pub fn prune(&mut self) {
        let mut all: Vec<_> = std::mem::take(&mut self.observations).into_iter().map(|it| (Some(it), 0)).collect();
        for input in self.waves.iter_mut().flatten().flat_map(|record| &mut record.inputs) {
            let (observation, moved_to) = &mut all[*input as usize];
            if let Some(observation) = observation.take() {
                *moved_to = self.observations.len() as u32;
                self.observations.push(observation);
            }
            *input = *moved_to;
        }
    }
}

impl Output {
    pub(crate) fn is_at(&self, other: &Self) -> bool {
        self.is_entry == other.is_entry && self.path == other.path
    }
}

impl Record {
    pub fn has_failed(&self) -> bool {
        self.key.is_none()
    }

    pub(crate) fn has_entries(&self) -> bool {
        self.outputs.iter().any(|output| output.is_entry)
    }
}
