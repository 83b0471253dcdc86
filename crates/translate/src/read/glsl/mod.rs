//! GLSL as a source, through glslang.

mod glslang;
mod includes;

use std::ffi::CString;
use std::path::Path;

use prismc_compiler::effect::CompiledShader;
use prismc_compiler::spirv::Environment;
use prismc_compiler::{Diagnostic, Failure, Function, Output, Severity, Stage, WarningLevel};
use prismc_formats::{GlslOptions, GlslVersion, stage_from_name};

use self::glslang::{Client, Logged, Request};
use self::includes::Includes;
use super::{Input, choose, declared};
use crate::job::Job;
use crate::module::{Index, Module};
use crate::report;
use crate::write::describe;

const INCLUDE_EXTENSION: &str = "#extension GL_GOOGLE_include_directive : enable";
/// The beginnings of the names of extensions that need a newer SPIR-V than 1.0.
const LEAST_ENVIRONMENTS: [(&str, Environment); 6] = [
    ("GL_KHR_shader_subgroup", Environment::Vulkan1_1),
    ("GL_EXT_shader_subgroup", Environment::Vulkan1_1),
    ("GL_EXT_ray_", Environment::Vulkan1_1Spirv1_4),
    ("GL_EXT_mesh_shader", Environment::Vulkan1_1Spirv1_4),
    ("GL_EXT_descriptor_heap", Environment::Vulkan1_2),
    ("GL_KHR_cooperative_matrix", Environment::Vulkan1_3),
];

/// `main`, if the file defines it.
pub(crate) fn functions(job: &Job<'_>) -> Result<Output<Vec<Function>>, Failure> {
    let survey = |text: &str| {
        let words: Vec<_> = words(text).collect();
        let has_main = words.windows(2).any(|words| words == ["main", "("]);
        let stated = stated_stage(&words);
        let stage = stated.or_else(|| evident_stage(&words, job.source.path));
        Vec::from_iter(has_main.then(|| Function {
            name: "main".to_owned(),
            stage,
            is_declared: stated.is_some(),
            is_called: false,
        }))
    };
    match preprocess(job) {
        Ok(output) => Ok(output.map(|text| survey(&text))),
        // Some extensions are refused in the wrong stage. The compile that follows reports any true error.
        Err(failure) => match survey(&prismc_base::decode(&job.contents()?)) {
            found if found.is_empty() => Err(failure),
            value => Ok(Output { value, dependencies: failure.dependencies, warnings: Vec::new() }),
        },
    }
}

pub(crate) fn preprocess(job: &Job<'_>) -> Result<Output<String>, Failure> {
    let stage = job.settings.stage.or_else(|| stage_from_name(Path::new(job.source.path)));
    // Without a stage, the newest environment at least refuses no extension for being too old.
    expand(job, request(job, stage.unwrap_or(Stage::Pixel), Environment::Vulkan1_1Spirv1_4))
}

pub(super) fn read(job: &Job<'_>) -> Result<Output<Input>, Failure> {
    let stage = stage(job)?;
    let output = expand(job, request(job, stage, Environment::Vulkan1_1Spirv1_4))?;
    let needs = |word: &str| LEAST_ENVIRONMENTS.iter().find(|row| word.starts_with(row.0)).map(|row| row.1);
    let least = words(&output.value).filter_map(needs).max().unwrap_or_default();
    Ok(compile(job, request(job, stage, least), output)?.map(|words| Input::of_words(&words)))
}

/// The preprocessed text, if it is valid for OpenGL as it stands.
pub(crate) fn for_opengl(job: &Job<'_>) -> Result<Output<CompiledShader>, Failure> {
    let request = Request { client: Client::OpenGl, ..request(job, stage(job)?, Environment::default()) };
    let expanded = expand(job, request)?;
    let checked = compile(job, request, expanded.clone())?;
    let is_kept =
        |line: &&str| !(line.is_empty() || line.starts_with("#line ") || line.starts_with("#extension GL_GOOGLE_"));
    let bytes = expanded.value.lines().filter(is_kept).flat_map(|line| line.bytes().chain([b'\n'])).collect();
    let reflect = || -> Result<_, Failure> {
        let options = GlslOptions { assigns_bindings: true, assigns_locations: true, ..request.options };
        let words = compile(job, Request { client: Client::OpenGlSpirv, options, ..request }, expanded)?.value;
        let module = Module::load(&Input::of_words(&words).bytes)?;
        let index = Index::new(&module);
        Ok(describe(index.interface(), index.descriptors()))
    };
    let reflection = job.settings.reflect.then(reflect).transpose()?;
    Ok(checked.map(|_| CompiledShader { bytes, reflection, listing: None }))
}

pub(crate) fn lacks_binding(failure: &Failure) -> bool {
    failure.diagnostics.iter().any(|error| error.message.contains("layout(binding=X)"))
}

fn stage(job: &Job<'_>) -> Result<Stage, Failure> {
    let path = job.source.path;
    let stage = match job.settings.stage {
        Some(stage) => Some(stage),
        None => functions(job)?.value.pop().and_then(|main| main.stage).or_else(|| stage_from_name(Path::new(path))),
    };
    let stage =
        stage.ok_or_else(|| Failure::error("unknown-stage", format!("the stage of `{path}` cannot be inferred")))?;
    choose(job, &[declared("main", stage)]).map(|_| stage)
}

fn request(job: &Job<'_>, stage: Stage, least: Environment) -> Request {
    let (options, settings) = (job.options.glsl, &job.settings.spirv);
    let environment =
        if job.options.keeps_environment { settings.environment } else { settings.environment.max(least) };
    let client = if options.targets_opengl { Client::OpenGlSpirv } else { Client::Vulkan(environment) };
    Request { stage, client, options, debug: settings.debug }
}

fn expand(job: &Job<'_>, request: Request) -> Result<Output<String>, Failure> {
    let mut includes = Includes::new(job);
    let text = c_string(job, with_preamble(job, &prismc_base::decode(&job.contents()?)))?;
    let logged = request.preprocess(&text, &mut includes);
    let before = Output { value: (), dependencies: includes.dependencies, warnings: includes.warnings };
    let output = judge(job, logged, before).map_err(|mut failure| {
        let directive = failure.diagnostics.iter_mut().find(|error| error.message.contains("#include"));
        if let Some((error, refusal)) = directive.zip(includes.refusal) {
            (error.code, error.message) = refusal;
        }
        failure
    })?;
    // glslang prints the words of a pragma with nothing between them, and warns of `once`.
    Ok(output.map(|text| text.replace("#pragma STDGL", "#pragma STDGL ").replace("#pragma once", "")))
}

fn compile(job: &Job<'_>, request: Request, expanded: Output<String>) -> Result<Output<Vec<u32>>, Failure> {
    let Output { value: text, dependencies, warnings } = expanded;
    judge(job, request.compile(&c_string(job, text)?), Output { value: (), dependencies, warnings })
}

fn c_string(job: &Job<'_>, text: String) -> Result<CString, Failure> {
    CString::new(text)
        .map_err(|_| Failure::error("invalid-glsl", format!("`{}` is not text: it holds a null byte", job.source.path)))
}

/// Puts the macros and the file's name after the version, which must come first.
fn with_preamble(job: &Job<'_>, text: &str) -> String {
    let mut first = words(text);
    let has_version = first.next() == Some("#") && first.next() == Some("version");
    let number = first.next().filter(|_| has_version);
    let profile = first.next().filter(|word| number.is_some() && ["es", "core", "compatibility"].contains(word));
    let end = profile.or(number).map_or(0, |last| last.as_ptr().addr() - text.as_ptr().addr() + last.len());
    let version = match (job.options.glsl.version, number) {
        (None, Some(number)) => format!("{number} {}", profile.unwrap_or_default()),
        (chosen, _) => {
            let GlslVersion { number, is_es } = chosen.unwrap_or(GlslVersion::CORE_450);
            format!("{number} {}", if is_es && number > 100 { "es" } else { "" })
        }
    };
    let mut preamble = format!("#version {version}\n{INCLUDE_EXTENSION}\n");
    for define in &job.settings.defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        preamble += &format!("#define {name} {value}").replace(['\n', '\r'], " ");
        preamble.push('\n');
    }
    // Before version 330, `#line` numbers its own line rather than the next.
    let numbers_next = version.parse::<GlslVersion>().map_or(true, |version| version.reaches(330, 100));
    let line = text[..end].matches('\n').count() + usize::from(numbers_next);
    format!("{preamble}#line {line} \"{}\"\n{}", job.source.path.replace(['"', '\n'], "?"), &text[end..])
}

/// Adds the lines of glslang's log to what an earlier step gave.
fn judge<T>(job: &Job<'_>, (value, log): Logged<T>, before: Output<()>) -> Result<Output<T>, Failure> {
    let Output { dependencies, warnings: mut diagnostics, .. } = before;
    for mut diagnostic in log.lines().filter_map(|line| diagnostic(job, line, &dependencies)) {
        match (diagnostic.severity, job.settings.warnings.default) {
            (Severity::Warning, WarningLevel::Ignore) => continue,
            (_, WarningLevel::Error) => diagnostic.severity = Severity::Error,
            _ => {}
        }
        // Both steps see the directives.
        if !diagnostics.contains(&diagnostic) {
            diagnostics.push(diagnostic);
        }
    }
    let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    match value {
        Some(value) if !has_errors => return Ok(Output { value, dependencies, warnings: diagnostics }),
        None if !has_errors => diagnostics.push(Diagnostic::new(Severity::Error, "invalid-glsl", log.trim())),
        _ => {}
    }
    let has_version = job.contents().is_ok_and(|text| words(&prismc_base::decode(&text)).take(2).eq(["#", "version"]));
    if !has_version && job.options.source_kind.is_none() {
        diagnostics[0].help = Some("the extension says GLSL; if this is HLSL, pass `--source hlsl`".to_owned());
    }
    Err(Failure { diagnostics, dependencies })
}

/// Reads `ERROR: file:line: 'token' : message`, in which the place and the token may be missing.
fn diagnostic(job: &Job<'_>, line: &str, dependencies: &[String]) -> Option<Diagnostic> {
    let (severity, code, rest) = match line.split_once(": ")? {
        ("ERROR", rest) => (Severity::Error, "invalid-glsl", rest),
        ("WARNING", rest) => (Severity::Warning, "glsl-warning", rest),
        _ => return None,
    };
    let placed = rest.match_indices(": ").find_map(|(at, _)| {
        let (file, line) = rest[..at].rsplit_once(':')?;
        Some((report::place(file, line.parse().ok()?, 1), &rest[at + 2..]))
    });
    let (mut place, text) = placed.map_or((None, rest), |(place, text)| (Some(place), text));
    let (token, message) = text.strip_prefix('\'').and_then(|text| text.split_once("' :")).unwrap_or(("", text));
    let message = message.trim();
    if message == "compilation terminated" || message.ends_with("No code generated.") {
        return None;
    }
    if let Some(place) = place.as_mut().filter(|place| dependencies.contains(&place.file)) {
        report::quote(place, job, token);
    }
    let message = if token.is_empty() { message.to_owned() } else { format!("`{token}`: {message}") };
    let mut diagnostic = Diagnostic::new(severity, code, message);
    diagnostic.place = place;
    Some(diagnostic)
}

/// Identifiers, numbers and single marks, without comments.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let Some(end) =
                [("//", "\n"), ("/*", "*/")].iter().find(|pair| rest.starts_with(pair.0)).map(|pair| pair.1)
            else {
                break;
            };
            rest = rest[2..].split_once(end).map_or("", |(_, after)| after);
        }
        let length = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(length.max(rest.chars().next()?.len_utf8()));
        Some(word)
    })
}

fn stated_stage(words: &[&str]) -> Option<Stage> {
    let pragma = words.windows(4).find(|words| words[..3] == ["pragma", "shader_stage", "("])?;
    prismc_formats::stage_named(pragma[3])
}

/// What only one stage can hold; and where the name says nothing, what a vertex shader shares with later ones.
fn evident_stage(words: &[&str], path: &str) -> Option<Stage> {
    const EVIDENCE: [(&[&str], Stage); 7] = [
        (&["EmitMeshTasksEXT", "gl_TaskCountNV"], Stage::Amplification),
        (&["max_primitives"], Stage::Mesh),
        (&["local_size_x", "local_size_y", "local_size_z", "local_size_x_id"], Stage::Compute),
        (&["max_vertices"], Stage::Geometry),
        (&["gl_TessCoord"], Stage::Domain),
        (&["gl_out"], Stage::Hull),
        (&["gl_FragCoord", "gl_FragDepth", "gl_FrontFacing", "discard"], Stage::Pixel),
    ];
    let named = stage_from_name(Path::new(path));
    let has = |signs: &[&str]| words.iter().any(|word| signs.contains(word));
    let found = EVIDENCE.iter().find(|row| has(row.0)).map(|row| row.1);
    match (found, named) {
        (Some(Stage::Compute), Some(Stage::Amplification)) => named,
        (None, None) => has(&["gl_Position"]).then_some(Stage::Vertex),
        _ => found,
    }
}
