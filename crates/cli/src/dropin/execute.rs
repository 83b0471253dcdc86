//! Carries out one command. Making its files and writing them are separate steps, so a batch can order the writes.

use std::borrow::Cow;

use prismc_compiler::direct3d::Separable;
use prismc_compiler::{Compiler, DiskFiles, Failure, Source, Target, dxbc};

use super::{Action, Command, text};
use crate::VERSION;
use crate::output::Outputs;
use crate::report::{Report, error};

/// What one thread keeps from command to command.
pub(super) struct Session {
    compiler: Compiler,
    pub outputs: Outputs,
}

pub(super) struct Outcome<'a> {
    command: &'a Command,
    report: Report,
    files: Vec<(Cow<'a, str>, Vec<u8>)>,
}

impl Session {
    pub fn new() -> Self {
        Self { compiler: Compiler::trusting_cache(), outputs: Outputs::default() }
    }

    pub fn execute<'a>(&mut self, command: &'a Command) -> Outcome<'a> {
        let mut outcome = Outcome { command, report: Report::new(command.style), files: Vec::new() };
        let result = match command.action {
            Action::Compile => self.compile(&mut outcome),
            Action::CompileRootSignature => self.compile_root_signature(&mut outcome),
            Action::Preprocess | Action::ListDependencies => self.preprocess(&mut outcome),
            Action::Disassemble => outcome.disassemble(),
            Action::Help => return Outcome { report: Report::text(include_str!("usage.txt")), ..outcome },
            Action::Version => return Outcome { report: Report::text(VERSION), ..outcome },
        };
        if let Err(failure) = result {
            outcome.report.add(&failure.diagnostics);
            outcome.files.clear();
        }
        if let Some(path) = &command.messages {
            let messages = console::strip_ansi_codes(&std::mem::take(&mut outcome.report.stderr)).into_owned();
            outcome.files.push((path.into(), messages.into_bytes()));
        }
        outcome
    }

    fn compile(&mut self, outcome: &mut Outcome<'_>) -> Result<(), Failure> {
        let command = outcome.command;
        let shader = self.compiler.compile(Source::file(&command.inputs[0]), &command.options, &DiskFiles)?;
        outcome.report.add(&shader.warnings);
        if let Some(path) = &command.listing {
            let listing = shader.listing.map_or_else(|| text::listing(&shader.bytes, command.options.target), Ok)?;
            outcome.files.push((path.into(), listing.into_bytes()));
        }
        outcome.add_object(shader.bytes, &shader.dependencies)
    }

    fn compile_root_signature(&mut self, outcome: &mut Outcome<'_>) -> Result<(), Failure> {
        let command = outcome.command;
        if command.listing.is_some() {
            return Err(error("usage", "a root signature has no listing").into());
        }
        let source = Source::file(&command.inputs[0]);
        let output = self.compiler.compile_root_signature(source, &command.options, &DiskFiles)?;
        outcome.report.add(&output.warnings);
        outcome.add_object(output.value, &output.dependencies)
    }

    fn preprocess(&mut self, outcome: &mut Outcome<'_>) -> Result<(), Failure> {
        let command = outcome.command;
        let output = self.compiler.preprocess(Source::file(&command.inputs[0]), &command.options, &DiskFiles)?;
        outcome.report.add(&output.warnings);
        outcome.note_dependencies(&output.dependencies);
        match (command.action, &command.preprocessed) {
            (Action::Preprocess, Some(path)) => outcome.files.push((path.into(), output.value.into_bytes())),
            (Action::Preprocess, None) => outcome.report.stdout += &output.value,
            _ if command.depfile.is_none() => outcome.report.stdout += &text::make_rule(command, &output.dependencies),
            _ => {}
        }
        Ok(())
    }
}

impl Outcome<'_> {
    pub fn write(mut self, outputs: &mut Outputs) -> Report {
        let written = self.files.iter().try_for_each(|(path, bytes)| outputs.write(path, bytes, &self.command.inputs));
        if let Err(error) = written {
            self.report.add(&[*error]);
        }
        self.report
    }

    fn disassemble(&mut self) -> Result<(), Failure> {
        let path = &self.command.inputs[0];
        let bytes = std::fs::read(path).map_err(|cause| error("read", format!("cannot read `{path}`: {cause}")))?;
        dxbc::verify(&bytes).map_err(|cause| error("invalid-dxbc", format!("`{path}` is not valid DXBC: {cause}")))?;
        let listing = text::listing(&bytes, Target::Dxbc)?;
        match &self.command.listing {
            Some(path) => self.files.push((path.into(), listing.into_bytes())),
            None => self.report.stdout += &listing,
        }
        Ok(())
    }

    fn add_object(&mut self, mut bytes: Vec<u8>, dependencies: &[String]) -> Result<(), Failure> {
        for &(part, ref path) in &self.command.separate_files {
            let missing = match part {
                Separable::DebugInfo => "debug information, which needs `-Zi`",
                Separable::Reflection => "reflection",
                Separable::RootSignature => "root signature",
                Separable::Hash => "hash",
            };
            let file = part
                .extract(&bytes)
                .ok_or_else(|| error("usage", format!("cannot write `{path}`: there is no {missing}")))?;
            let is_folder = part == Separable::DebugInfo && path.ends_with(std::path::is_separator);
            let name = Separable::debug_name(&bytes).filter(|_| is_folder).unwrap_or_default();
            self.files.push(((path.clone() + name).into(), file));
        }
        if !self.command.stripped.is_empty() {
            bytes = Separable::strip(&bytes, &self.command.stripped);
        }
        if let Some(path) = &self.command.header {
            self.files.push((path.into(), text::c_array(&bytes, self.command)?.into_bytes()));
        }
        self.note_dependencies(dependencies);
        self.files.extend(self.command.object.as_deref().map(|path| (path.into(), bytes)));
        Ok(())
    }

    fn note_dependencies(&mut self, dependencies: &[String]) {
        if let Some(path) = &self.command.depfile {
            self.files.push((path.into(), text::make_rule(self.command, dependencies).into_bytes()));
        }
        if self.command.lists_includes {
            self.report.stdout.extend(dependencies.iter().skip(1).map(|path| format!("Opening file [{path}]\n")));
        }
    }
}

impl Command {
    /// Every file that the command may write.
    pub fn output_paths(&self) -> impl Iterator<Item = &str> {
        let Self { object, header, listing, messages, preprocessed, depfile, .. } = self;
        let paths = [object, header, listing, messages, preprocessed, depfile].into_iter().flatten();
        paths.chain(self.separate_files.iter().map(|(_, path)| path)).map(String::as_str)
    }
}
