//! All the files that an engine loads for one shader, from one source.
//!
//! A shader is known by its *stem*: the path of its source without `.hlsl`. The profile gives the ending that each
//! backend adds. Files are read through a [`FileSource`] and none is written.

mod coverage;
mod text;

use std::io::ErrorKind;

use prismc_compiler::engine::{Api, Backend, Engine, Profile};
use prismc_compiler::{
    Compiler, Diagnostic, Entry, Failure, FileSource, Language, Output, Severity, Shader, Source, Stage,
};
use prismc_formats::{Format, Options, SourceKind, Toolchain};
use prismc_reflect::{Linkage, Linked, link};

pub use crate::coverage::{Coverage, coverage};

/// The ending of the one source.
pub const SOURCE: &str = ".hlsl";

/// One file that the engine loads.
#[derive(Clone, Debug)]
pub struct Variant {
    /// The stem and the backend's ending.
    pub path: String,
    pub bytes: Vec<u8>,
    /// The file that it was made from. It is `path` itself for a handwritten one, which is only copied.
    pub source: String,
    /// For text with the source's own name: whether the engine could not load the source in its place, as it has
    /// modules, macros or attributes that only prismc knows.
    pub needs_expansion: bool,
}

/// Whether the engine loads files with fixed endings.
pub fn has_variants(profile: &Profile) -> bool {
    profile.backends.values().any(|backend| loaded_endings(backend).next().is_some())
}

/// The stem of a source, of a file that the engine loads, or of a handwritten source of one.
pub fn stem_of<'a>(profile: &Profile, path: &'a str) -> Option<&'a str> {
    let backends = profile.backends.values();
    let endings =
        backends.flat_map(|backend| loaded_endings(backend).chain(backend.sources.values().map(String::as_str)));
    endings.chain([SOURCE]).filter_map(|ending| path.strip_suffix(ending)).min_by_key(|stem| stem.len())
}

/// One shader to make the files of.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub stem: &'a str,
    pub engine: &'a Engine,
    /// The macros, the include folders and the like. The format, the entry point and the language play no part.
    pub options: &'a Options,
    pub toolchain: Toolchain,
    pub files: &'a dyn FileSource,
}

type Files = Output<Vec<Variant>>;

impl<'a> Job<'a> {
    /// The files of one backend. Those that there is nothing to make from are left out.
    pub fn build(&self, compiler: &mut Compiler, api: Api) -> Result<Files, Failure> {
        let backend = self.engine.profile.backend(api).map_err(|message| Failure::error("engine-backend", message))?;
        let mut made = Files { value: Vec::new(), dependencies: Vec::new(), warnings: Vec::new() };
        let built = self.add_files(compiler, api, backend, &mut made);
        if let Err(failure) = &built {
            made.dependencies.extend_from_slice(&failure.dependencies);
        }
        made.dependencies.sort_unstable();
        made.dependencies.dedup();
        match built {
            Ok(()) => Ok(made),
            Err(Failure { diagnostics, .. }) => Err(Failure { diagnostics, dependencies: made.dependencies }),
        }
    }

    /// The profile's stages that the source has an entry point for; a header has none. A source that cannot be
    /// preprocessed is taken to have them all, so that compiling it says why.
    pub fn entries(&self, compiler: &mut Compiler, api: Api) -> Vec<(Stage, &'a str)> {
        let (source, options) = (self.path(SOURCE), self.options_for(api).for_compiler());
        if matches!(self.read(&source), Ok(None)) {
            return Vec::new();
        }
        let functions = compiler.functions(Source::file(&source), &options, self.files).ok();
        let is_there = |name: &str| functions.as_ref().is_none_or(|all| all.value.iter().any(|it| it.name == name));
        self.engine.profile.entries().filter(|entry| is_there(entry.1)).collect()
    }

    fn add_files(&self, compiler: &mut Compiler, api: Api, backend: &Backend, made: &mut Files) -> Result<(), Failure> {
        let mut entries = self.entries(compiler, api);
        let text_path = backend.text.as_ref().map(|ending| self.path(ending));
        if let Some(path) = text_path.as_ref().filter(|&path| *path != self.path(SOURCE))
            && self.add_handwritten(path, made)?
        {
            return Ok(());
        }
        for stage in Stage::ALL {
            let Some(path) = backend.files.get(stage.name()).map(|ending| self.path(ending)) else { continue };
            let source = backend.sources.get(stage.name()).map(|ending| self.path(ending));
            if self.add_from_own_source(compiler, api, stage, source, &path, made)?
                || self.add_handwritten(&path, made)?
            {
                entries.retain(|entry| entry.0 != stage);
            }
        }
        if let (Some(written), false) = (made.value.first(), entries.is_empty()) {
            let (written, source) = (&written.source, self.path(SOURCE));
            let message =
                format!("`{written}` is handwritten, but the other stage on {} comes from `{source}`", api.name());
            made.warnings.push(Diagnostic::new(Severity::Warning, "mixed-variants", message));
        }
        let shaders = self.compile_entries(compiler, api, &entries, made)?;
        let mut add = |path, (bytes, needs_expansion)| {
            made.value.push(Variant { path, bytes, source: self.path(SOURCE), needs_expansion });
        };
        if let Some(path) = text_path.filter(|_| !entries.is_empty()) {
            add(path, text::expanded_hlsl(&self.path(SOURCE), &self.options_for(api).for_compiler(), self.files)?);
        }
        for ((stage, _), Shader { bytes, .. }) in entries.iter().zip(shaders) {
            if let Some(ending) = backend.files.get(stage.name()) {
                add(
                    self.path(ending),
                    (if format_of(api).target().is_some() { bytes } else { text::marked(&bytes) }, false),
                );
            }
        }
        Ok(())
    }

    /// Compiles the source's stages, which must agree. This also checks text that the engine will compile itself.
    fn compile_entries(
        &self,
        compiler: &mut Compiler,
        api: Api,
        entries: &[(Stage, &str)],
        made: &mut Files,
    ) -> Result<Vec<Shader>, Failure> {
        let (mut options, source) = (self.options_for(api), self.path(SOURCE));
        let mut shaders = Vec::new();
        for &(stage, entry) in entries {
            (options.compiler.entry, options.compiler.stage) = (Entry::Named(entry.to_owned()), Some(stage));
            shaders.push(self.compile(compiler, &source, &options, made)?);
        }
        let reflected = shaders.iter().filter_map(|shader| shader.reflection.as_ref()?.entry_points.first());
        let stages = reflected.zip(entries).map(|(entry, &(_, label))| Linked { label, entry, has_semantics: true });
        let linkage = if api.is_direct3d() { Linkage::Registers } else { Linkage::Locations };
        let diagnostics = link(&stages.collect::<Vec<_>>(), linkage);
        if diagnostics.is_empty() { Ok(shaders) } else { Err(Failure { diagnostics, dependencies: Vec::new() }) }
    }

    /// A source in the backend's own language is compiled as it is written.
    fn add_from_own_source(
        &self,
        compiler: &mut Compiler,
        api: Api,
        stage: Stage,
        source: Option<String>,
        path: &str,
        made: &mut Files,
    ) -> Result<bool, Failure> {
        let Some(source) = source.filter(|source| !matches!(self.read(source), Ok(None))) else { return Ok(false) };
        let mut options = Options { format: format_of(api), ..self.options.clone() };
        (options.compiler.engine, options.compiler.entry, options.compiler.stage) = (None, Entry::Main, Some(stage));
        let bytes = self.compile(compiler, &source, &options, made)?.bytes;
        made.value.push(Variant { path: path.to_owned(), bytes, source, needs_expansion: false });
        Ok(true)
    }

    fn add_handwritten(&self, path: &str, made: &mut Files) -> Result<bool, Failure> {
        let Some(bytes) = self.read(path)?.filter(|bytes| !text::is_generated(bytes)) else { return Ok(false) };
        made.dependencies.push(path.to_owned());
        made.value.push(Variant { path: path.to_owned(), bytes, source: path.to_owned(), needs_expansion: false });
        Ok(true)
    }

    fn compile(
        &self,
        compiler: &mut Compiler,
        path: &str,
        options: &Options,
        made: &mut Files,
    ) -> Result<Shader, Failure> {
        let shader = (self.toolchain.compile)(compiler, Source::file(path), options, self.files)?;
        made.dependencies.extend_from_slice(&shader.dependencies);
        let fresh: Vec<_> =
            shader.warnings.iter().filter(|warning| !made.warnings.contains(warning)).cloned().collect();
        made.warnings.extend(fresh);
        Ok(shader)
    }

    /// The source means on every backend what it does to FXC, which the engine gives it to.
    fn options_for(&self, api: Api) -> Options {
        let mut options =
            Options { format: format_of(api), source_kind: Some(SourceKind::Hlsl), ..self.options.clone() };
        let compiler = &mut options.compiler;
        compiler.engine = Some(Engine { api: Some(api), ..self.engine.clone() });
        (compiler.language, compiler.reflect) = (Language::FXC, true);
        if self.engine.profile.backend(api).is_ok_and(|backend| backend.text.is_some()) {
            options.format = Format::Dxbc;
        }
        options
    }

    fn path(&self, ending: &str) -> String {
        format!("{}{ending}", self.stem)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Failure> {
        let mut bytes = Vec::new();
        match self.files.read(path, &mut bytes) {
            Ok(()) => Ok(Some(bytes)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Failure::error("unreadable-file", format!("cannot read `{path}`: {cause}"))),
        }
    }
}

fn loaded_endings(backend: &Backend) -> impl Iterator<Item = &str> {
    let by_stage = Stage::ALL.into_iter().filter_map(|stage| backend.files.get(stage.name()));
    backend.text.iter().chain(by_stage).map(String::as_str)
}

fn format_of(api: Api) -> Format {
    Format::BACKENDS.iter().find(|row| row.0 == api.name()).expect("every API is a backend").1
}
