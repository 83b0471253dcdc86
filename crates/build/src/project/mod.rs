//! Plans the build of a project: its layers, with a `prismc.toml` or without.

mod cook;
mod headers;
mod manifest;
mod naming;
mod options;
mod permute;
mod rules;
mod shader;
mod variants;

use std::path::{Path, PathBuf};

pub use globset::Glob;
use globset::GlobSet;
use prismc_compiler::engine::{Engine, Profile};
use prismc_driver::error;
use prismc_formats::{Format, Options, Toolchain};
use prismc_names::Framework;
use prismc_variants::has_variants;

pub use self::headers::identifier;
use self::manifest::{Checked, Manifest, placed};
pub use self::manifest::{MANIFEST, glob};
use self::naming::Template;
use self::rules::{Defaults, distinct};
use self::shader::{Compile, Tools};
use crate::layers::{Layers, below, join, read_text, resolve, resolve_folder_of};
use crate::plan::{Made, Plan, Product, Shard};

/// What to build. Whatever is set here takes the place of the manifest's, but macros and folders are added to them.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The first that has a path supplies it.
    pub layers: Vec<PathBuf>,
    pub out: Option<PathBuf>,
    /// `None` looks in the first layer, or else the working directory, and in the folders above.
    pub manifest: Option<PathBuf>,
    pub backends: Vec<Format>,
    /// The name of a built-in profile, or the path of a JSON file.
    pub engine: Option<String>,
    pub container: Option<Container>,
    /// Of the pack or the index of headers, and of what the build remembers.
    pub name: Option<String>,
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// If there are any, only these files of the first layer are built, and it is not walked.
    pub only: Vec<PathBuf>,
    /// Patterns of the files that are copied whatever they are.
    pub copy: Vec<Glob>,
    /// Cooks even the textures, materials and models that no table of the manifest names.
    pub cooks_all: bool,
    pub shard: Option<Shard>,
    /// Folders that are left out if they lie in a layer, such as the cache.
    pub unstaged: Vec<PathBuf>,
}

/// How compiled shaders are delivered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Container {
    #[default]
    Files,
    Headers,
    Pack,
}

impl Container {
    pub const NAMES: [(&str, Self); 3] = [("files", Self::Files), ("headers", Self::Headers), ("pack", Self::Pack)];

    fn deliver(self, path: String, bytes: Vec<u8>, is_text: bool, made: &mut Made) {
        if self == Self::Headers {
            made.products.push(headers::array(&path, bytes, is_text));
            made.notes.push(path);
        } else {
            made.products.push(Product { path, bytes, is_entry: self == Self::Pack });
        }
    }
}

impl Request {
    /// The manifest that applies, if there is one.
    pub fn find_manifest(&self) -> Checked<Option<String>> {
        if let Some(named) = &self.manifest {
            return resolve_folder_of(named).map(Some);
        }
        let start = resolve(self.layers.first().map_or(Path::new("."), PathBuf::as_path))?;
        let found = Path::new(&start).ancestors().map(|folder| folder.join(MANIFEST)).find(|path| path.is_file());
        Ok(found.map(|path| path.display().to_string()))
    }
}

/// Walks the layers, and plans a step for each file and permutation.
pub fn plan(request: &Request, toolchain: Toolchain) -> Checked<Plan> {
    let manifest = request.find_manifest()?.map(Manifest::load).transpose()?.unwrap_or_default();
    let mut plan = open(request, &manifest)?;
    let engine = engine(request, &manifest, &mut plan.inputs)?;
    let profile = engine.as_ref().map(|engine| &*engine.profile);
    let variants = profile.filter(|profile| has_variants(profile));
    if plan.layers.roots.len() > 1 {
        let usual = Profile::built_in("sleak").expect("the profile is built in");
        plan.warnings = variants::overlay(&mut plan.layers, variants.unwrap_or(&usual));
    }
    let container =
        request.container.or(manifest.pick("format", &manifest.root.format, &Container::NAMES)?).unwrap_or_default();
    let mut options = Options::default();
    options.compiler.engine = engine.clone();
    options.compiler.defines =
        manifest.root.defines.texts().map(str::to_owned).chain(request.defines.clone()).collect();
    let folders =
        request.include_dirs.iter().cloned().chain(manifest.root.include.0.iter().map(|it| manifest.locate(it)));
    options.compiler.include_dirs = folders.map(|folder| plan.layers.mount(&folder)).collect::<Checked<_>>()?;
    let (entries, exports, template) = (Vec::new(), Vec::new(), Template::default());
    let defaults = Defaults {
        manifest: &manifest,
        compile: Compile {
            tools: Tools(toolchain),
            options,
            entries,
            names_entries: false,
            is_guessed: true,
            template,
            container,
            exports,
        },
        backends: backends(request, &manifest, profile)?,
        are_backends_requested: !request.backends.is_empty(),
        variants,
    };

    // A later layer brings the tables for its own shaders.
    let others =
        plan.layers.roots.iter().skip(1).map(|root| join(root, MANIFEST)).filter(|path| Path::new(path).is_file());
    let others = others.filter(|path| *path != manifest.path).map(Manifest::load).collect::<Checked<Vec<_>>>()?;
    let mut groups = Vec::new();
    for manifest in std::iter::once(&manifest).chain(&others).filter(|manifest| !manifest.path.is_empty()) {
        plan.inputs.push(manifest.path.clone());
        groups.push(
            manifest
                .root
                .shader
                .iter()
                .map(|table| defaults.rule(manifest, Some(table)))
                .collect::<Checked<Vec<_>>>()?,
        );
    }
    let is_strict = request.layers.is_empty() || manifest.root.layers.0.is_empty();
    for rule in groups.iter().take(usize::from(!manifest.path.is_empty() && request.only.is_empty())).flatten() {
        rule.check(&plan.layers, is_strict, &mut plan.warnings)?;
    }
    let copied = manifest.root.copy.0.iter().map(|pattern| manifest.glob(pattern)).collect::<Checked<Vec<_>>>()?;
    let copied = GlobSet::new(copied.iter().chain(&request.copy)).map_err(|cause| error("usage", cause.to_string()))?;
    let cooked = cook::Rules::new(std::iter::once(&manifest).chain(&others), request.cooks_all)?;
    plan.tasks = defaults.tasks(&plan.layers, &groups, &copied, &cooked)?;

    request.shard.iter().for_each(|shard| shard.select(&mut plan.tasks));
    plan.pack = (container == Container::Pack).then(|| format!("{}.pack", plan.name));
    let index = (container == Container::Headers).then(|| plan.name.clone());
    plan.sequel = Box::new(move |layers, records| {
        let mut tasks = cook::follow_ups(layers, records);
        tasks.extend(index.as_ref().map(|name| headers::index(name, records)));
        tasks
    });
    Ok(plan)
}

/// A plan with its layers listed, and no tasks.
fn open(request: &Request, manifest: &Manifest) -> Checked<Plan> {
    let missing = |what: &str| error("usage", format!("name {what}, or write a {MANIFEST} with `prismc init`"));
    let mut roots = request.layers.clone();
    for layer in manifest.root.layers.0.iter().filter(|_| request.layers.is_empty()) {
        roots.push(manifest.folder(layer)?);
    }
    if roots.is_empty() {
        return Err(missing("the folders to build").into());
    }
    let out = request.out.clone().or(manifest.root.out.as_ref().map(|out| manifest.locate(out)));
    let mut name = request
        .name
        .as_deref()
        .or(manifest.root.name.as_ref().map(|name| placed(name).0))
        .unwrap_or("shaders")
        .to_owned();
    if name.is_empty() || name.starts_with('.') || !name.chars().all(|it| it.is_alphanumeric() || "_-+.".contains(it)) {
        let message = format!("`{name}` cannot name a build; use letters, digits, `_` and `-`");
        return Err(match manifest.root.name.as_ref().filter(|_| request.name.is_none()) {
            Some(name) => manifest.mistake(name.span(), message, None),
            None => error("usage", message).into(),
        });
    }
    name.extend(request.shard.map(|Shard { index, count }| format!(".{index}-of-{count}")));
    let mut plan =
        Plan::new(Layers::new(&roots)?, &out.ok_or_else(|| missing("the output folder with `--out`"))?, name)?;
    if request.only.is_empty() {
        let ignored = manifest.globs(&manifest.root.ignore)?;
        let mut unstaged = vec![MANIFEST.to_owned()];
        for folder in &request.unstaged {
            let folder = resolve(folder)?;
            unstaged.extend(plan.layers.roots.iter().find_map(|root| below(&folder, root)).map(str::to_owned));
        }
        plan.layers.scan(&plan.out, |path| unstaged.iter().any(|it| it == path) || ignored.is_match(path))?;
    } else {
        plan.layers.list(&request.only, &plan.out)?;
    }
    for (name, folder) in &manifest.root.libraries {
        let folder = plan.layers.mount(&manifest.folder(folder)?)?;
        plan.layers.modules.libraries.push((name.trim_start_matches('@').to_owned(), folder));
    }
    for (name, file) in &manifest.root.modules {
        let file = manifest.locate(file);
        let folder = plan.layers.mount(&file.with_file_name("."))?;
        let path = Path::new(&folder).join(file.file_name().unwrap_or_default()).display().to_string();
        plan.layers.modules.modules.push((name.clone(), Framework::File(path.replace('\\', "/"))));
    }
    Ok(plan)
}

fn engine(request: &Request, manifest: &Manifest, inputs: &mut Vec<String>) -> Checked<Option<Engine>> {
    let mut named = |name: &str, file: PathBuf| -> Checked<_> {
        if !name.ends_with(".json") {
            return Ok(Profile::built_in(name));
        }
        let path = resolve(&file)?;
        inputs.push(path.clone());
        Ok(Profile::from_json(&read_text(&path)?))
    };
    let profile = match (&request.engine, &manifest.root.engine) {
        (Some(name), _) => named(name, name.into())?.map_err(|message| error("usage", message))?,
        (None, Some(setting)) => match setting.get_ref().as_str() {
            Some(name) => named(name, Path::new(&manifest.path).with_file_name(name))?,
            None => Profile::from_value(setting.get_ref().clone()),
        }
        .map_err(|message| manifest.mistake(setting.span(), message, None))?,
        (None, None) => return Ok(None),
    };
    Ok(Some(Engine::new(profile)))
}

/// Those that are asked for, or else the manifest's, the engine's or the host's.
fn backends(request: &Request, manifest: &Manifest, profile: Option<&Profile>) -> Checked<Vec<Format>> {
    let apis = profile.iter().flat_map(|profile| profile.backends.keys());
    let of_engine = apis.filter_map(|api| Format::BACKENDS.iter().find(|row| row.0 == api.name())).map(|row| row.1);
    let choices =
        [distinct(request.backends.clone()), manifest.backends(&manifest.root.backends)?, of_engine.collect()];
    Ok(choices.into_iter().find(|backends| !backends.is_empty()).unwrap_or(vec![Format::HOST]))
}
