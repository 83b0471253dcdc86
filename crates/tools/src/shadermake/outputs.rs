//! ShaderMake's four kinds of output.
//!
//! The permutations of blobs are kept in a pack among the build's own files, so that a blob can be put together again
//! after only some of them have been compiled.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;
use prismc_build::project::identifier;
use prismc_build::{Action, Context, Digest, Made, Plan, Product, Recipe, Record, Step, Task, unreadable};
use prismc_compiler::{Failure, Options, Source};
use prismc_driver::text::c_array;
use prismc_pack::{Pack, key_hash};

use super::config::before_first_dot;

#[derive(Args, Clone, Copy, Debug)]
#[group(required = true, multiple = true)]
#[command(rename_all = "camelCase")]
pub(super) struct Kinds {
    /// A file for each permutation
    #[arg(short, long)]
    binary: bool,
    /// A C header for each permutation
    #[arg(short, long)]
    header: bool,
    /// A file for each shader, with all its permutations
    #[arg(short = 'B', long)]
    binary_blob: bool,
    /// The same as a C header
    #[arg(short = 'H', long)]
    header_blob: bool,
}

#[derive(Debug)]
pub(super) struct Compile {
    pub options: Options,
    pub name: String,
    pub style: Style,
}

/// What is written, and how it is named.
#[derive(Clone, Debug)]
pub(super) struct Style {
    pub kinds: Kinds,
    pub platform: &'static str,
    pub extension: String,
}

struct Blob {
    style: Style,
    /// Each permutation's key and its entry in the pack, or `None` if one has failed.
    members: Option<Vec<(String, String)>>,
    /// The pack's path, and the pack once a blob has needed it.
    pack: Arc<(String, Mutex<Option<Pack>>)>,
}

impl Kinds {
    pub fn has_blobs(self) -> bool {
        self.binary_blob || self.header_blob
    }
}

impl Style {
    fn products(&self, name: &str, key: &str, bytes: &[u8], (is_binary, is_header): (bool, bool)) -> Vec<Product> {
        let path = format!("{name}{}", self.extension);
        let header = is_header.then(|| {
            let array =
                format!("const uint8_t g_{}_{}", identifier(name.rsplit('/').next().unwrap_or(name)), self.platform);
            Product::file(format!("{path}.h"), format!("// {{{key}}}\n{}", c_array(&array, bytes)))
        });
        header.into_iter().chain(is_binary.then(|| Product::file(path, bytes))).collect()
    }
}

impl Recipe for Compile {
    fn verb(&self) -> &'static str {
        "compile"
    }

    fn run(&self, step: Step<'_>, context: &mut Context<'_>) -> Result<Made, Failure> {
        let mut options = self.options.clone();
        options.defines.splice(..0, step.defines().map(str::to_owned));
        let shader = context.compiler.compile(Source::file(&step.task.source), &options, context.files)?;
        let (kinds, key, hash) = (self.style.kinds, step.macros, key_hash(step.macros));
        let mut products = if key.is_empty() {
            // A shader without macros is its own blob.
            let wanted = (kinds.binary || kinds.binary_blob, kinds.header || kinds.header_blob);
            self.style.products(&self.name, key, &shader.bytes, wanted)
        } else {
            let name = before_first_dot(&self.name, &format!("_{:08X}", (hash >> 32) as u32 ^ hash as u32));
            self.style.products(&name, key, &shader.bytes, (kinds.binary, kinds.header))
        };
        if kinds.has_blobs() && !key.is_empty() {
            products.push(Product { path: format!("{}.{hash:016x}", self.name), bytes: shader.bytes, is_entry: true });
        }
        Ok(Made { products, warnings: shader.warnings, ..Made::default() })
    }
}

/// Has the plan write a blob for each shader that has macros.
pub(super) fn add_blobs(plan: &mut Plan, style: Style) {
    let pack = plan.pack.insert(format!("{}/permutations.pack", plan.private_folder()));
    let path = format!("{}/{pack}", plan.out);
    plan.sequel = Box::new(move |_, records| {
        let (mut shaders, pack) = (BTreeMap::<&str, Vec<_>>::new(), Arc::new((path.clone(), Mutex::default())));
        for record in records.iter().filter(|record| !record.macros.is_empty()) {
            shaders.entry(&record.variant).or_default().push(record);
        }
        let entry = |record: &Record| {
            let entry = record.outputs.iter().find(|output| output.is_entry && !record.has_failed())?;
            Some(((record.macros.clone(), entry.path.clone()), entry.digest))
        };
        let task = |(name, records): (&str, Vec<&Record>)| {
            let entries: Option<(Vec<_>, Vec<_>)> = records.into_iter().map(entry).collect();
            let key = Digest::of_value(&entries);
            let blob =
                Blob { style: style.clone(), members: entries.map(|entries| entries.0), pack: Arc::clone(&pack) };
            Task::new(name, 0, "blob", Action::Run(Arc::new(blob), key))
        };
        shaders.into_iter().map(task).collect()
    });
}

impl Recipe for Blob {
    fn verb(&self) -> &'static str {
        "write"
    }

    fn is_cached(&self) -> bool {
        false
    }

    fn run(&self, step: Step<'_>, _: &mut Context<'_>) -> Result<Made, Failure> {
        // The permutation that failed has said why.
        let members = self.members.as_ref().ok_or(Failure { diagnostics: Vec::new(), dependencies: Vec::new() })?;
        let bytes = self.join(members).map_err(|cause| unreadable(&self.pack.0, &cause))?;
        let wanted = (self.style.kinds.binary_blob, self.style.kinds.header_blob);
        Ok(self.style.products(&step.task.source, "", &bytes, wanted).into())
    }
}

impl Blob {
    fn join(&self, members: &[(String, String)]) -> io::Result<Vec<u8>> {
        let mut opened = self.pack.1.lock().unwrap_or_else(PoisonError::into_inner);
        let pack = opened.take().map_or_else(|| Pack::open(&self.pack.0), Ok)?;
        let (pack, mut bytes) = (opened.insert(pack), b"NVSP".to_vec());
        for (key, entry) in members {
            let data = pack.read(entry)?;
            bytes.extend([key.len(), data.len()].map(|length| (length as u32).to_le_bytes()).as_flattened());
            bytes.extend_from_slice(key.as_bytes());
            bytes.extend(data);
        }
        Ok(bytes)
    }
}
