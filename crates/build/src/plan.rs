//! What a build is asked to do.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use prismc_compiler::{Compiler, Diagnostic, Failure, FileSource};
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::layers::{Layers, resolve};
use crate::state::Record;

/// More permutations than this are refused before any is made.
pub const MAX_STEPS: usize = 2_000_000;
/// The permutations of one task that run on one thread and share an entry of the cache.
pub(crate) const BATCH_STEPS: usize = 32;

pub struct Plan {
    pub layers: Layers,
    /// The output folder, resolved.
    pub out: String,
    /// Builds with different names can share an output folder: each looks after its own files.
    pub name: String,
    pub tasks: Vec<Task>,
    /// The file in the output folder that takes the products which are [entries](Product::is_entry).
    pub pack: Option<String>,
    /// Plans the tasks that depend on what the first ones gave.
    pub sequel: Sequel,
    /// The files on disk that the plan was made from.
    pub inputs: Vec<String>,
    /// Reported with the build's own.
    pub warnings: Vec<Diagnostic>,
}

pub type Sequel = Box<dyn Fn(&Layers, &[Record]) -> Vec<Task> + Sync>;

/// One action on one source. Each permutation is a step, which is tracked by itself.
#[derive(Clone)]
pub struct Task {
    /// A path in the tree of [`Layers`].
    pub source: String,
    pub layer: usize,
    /// Tells this task from others of the same source.
    pub variant: String,
    pub action: Action,
    /// Each is macros, sorted and joined by spaces.
    pub permutations: Vec<String>,
}

#[derive(Clone)]
pub enum Action {
    Copy,
    /// The digest stands for all that the recipe's results depend on, apart from files.
    Run(Arc<dyn Recipe>, Digest),
}

/// Turns a source into products. It must read the tree only through [`Context::files`].
pub trait Recipe: Send + Sync {
    /// As in "compile".
    fn verb(&self) -> &'static str;

    fn run(&self, step: Step<'_>, context: &mut Context<'_>) -> Result<Made, Failure>;

    /// False if running costs no more than a look in the cache.
    fn is_cached(&self) -> bool {
        true
    }
}

pub struct Context<'a> {
    pub compiler: &'a mut Compiler,
    pub files: &'a dyn FileSource,
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub task: &'a Task,
    pub macros: &'a str,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Made {
    pub products: Vec<Product>,
    /// For the plan's [sequel](Plan::sequel), which finds them in the step's [`Record`].
    pub notes: Vec<String>,
    #[serde(with = "crate::diagnostics::stored")]
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Product {
    /// Within the output folder, with `/` between folders.
    pub path: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Whether this goes into the pack rather than a file of its own.
    pub is_entry: bool,
}

/// One of several parts of a build: `2/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl Plan {
    /// A plan without tasks.
    pub fn new(layers: Layers, out: &Path, name: String) -> Result<Self, Box<Diagnostic>> {
        let (tasks, inputs, warnings) = Default::default();
        let sequel = Box::new(|_: &Layers, _: &[Record]| Vec::new());
        Ok(Self { layers, out: resolve(out)?, name, tasks, pack: None, sequel, inputs, warnings })
    }

    /// Where the build keeps its own files, within the output folder.
    pub fn private_folder(&self) -> String {
        format!("{}/{}", crate::PRIVATE_FOLDER, self.name)
    }
}

impl Task {
    /// A task of one step.
    pub fn new(source: &str, layer: usize, variant: &str, action: Action) -> Self {
        let permutations = vec![String::new()];
        Self { source: source.to_owned(), layer, variant: variant.to_owned(), action, permutations }
    }
}

impl Action {
    /// The recipe's debug form must show every setting that it has.
    pub fn run(recipe: impl Recipe + fmt::Debug + 'static) -> Self {
        let key = Digest::of(format!("{recipe:?}").as_bytes());
        Self::Run(Arc::new(recipe), key)
    }

    pub(crate) fn key(&self) -> Digest {
        match self {
            Self::Copy => Digest::default(),
            Self::Run(_, key) => *key,
        }
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Self::Copy => "copy",
            Self::Run(recipe, _) => recipe.verb(),
        }
    }
}

impl Step<'_> {
    /// Each `NAME` or `NAME=value`.
    pub fn defines(&self) -> impl Iterator<Item = &str> {
        self.macros.split_ascii_whitespace()
    }

    pub fn is_first(&self) -> bool {
        self.task.permutations[0] == self.macros
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = [self.task.variant.as_str(), self.macros].join(" ");
        match details.trim() {
            "" => formatter.write_str(&self.task.source),
            details => write!(formatter, "{} [{details}]", self.task.source),
        }
    }
}

impl Product {
    pub fn file(path: String, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, bytes: bytes.into(), is_entry: false }
    }
}

impl From<Vec<Product>> for Made {
    fn from(products: Vec<Product>) -> Self {
        Self { products, ..Self::default() }
    }
}

impl Shard {
    /// Whether a task's batch of this number belongs to the shard. Adding or removing other sources never moves it.
    pub(crate) fn has(self, source: &str, variant: &str, batch: usize) -> bool {
        (Digest::of_value(&(source, variant)).number() as usize + batch) % self.count as usize + 1
            == self.index as usize
    }

    /// Leaves whole batches, so a later build of everything finds them in the cache.
    pub(crate) fn select(self, tasks: &mut Vec<Task>) {
        tasks.retain_mut(|Task { source, variant, permutations, .. }| {
            let batches = permutations.chunks(BATCH_STEPS).enumerate();
            let own = batches.filter(|&(batch, _)| self.has(source, variant, batch));
            *permutations = own.flat_map(|(_, batch)| batch).cloned().collect();
            !permutations.is_empty()
        });
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index @ 1..), Ok(count))) if index <= count => Ok(Self { index, count }),
            _ => Err("expected K/N, with K from 1 to N".to_owned()),
        }
    }
}
