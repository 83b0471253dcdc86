//! The modes that take another compiler's command line. They keep nothing on disk between runs.

mod batch;
mod direct3d_flags;
mod execute;
mod flags;
mod spirv_flags;
mod text;
mod words;

use prismc_compiler::direct3d::Separable;
use prismc_compiler::{Options, Style};

use self::execute::Session;
pub(crate) use self::flags::parse_flags;
pub(crate) use self::text::listing;
pub(crate) use self::words::expand_response_files;
pub use self::words::split_words;
use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Dxc,
    Fxc,
}

/// One command line, understood.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub action: Action,
    /// [`parse`] leaves exactly one, unless the action needs none.
    pub inputs: Vec<String>,
    pub options: Options,
    pub style: Style,
    /// `-Fo`.
    pub object: Option<String>,
    /// `-Fh`.
    pub header: Option<String>,
    /// `-Vn`.
    pub variable: Option<String>,
    /// `-Fc`.
    pub listing: Option<String>,
    /// `-Fd`, `-Fre`, `-Frs` and `-Fsh`.
    pub separate_files: Vec<(Separable, String)>,
    /// What the shader loses once those have been taken from it.
    pub stripped: Vec<Separable>,
    /// `-Fe`.
    pub messages: Option<String>,
    /// `-Fi`.
    pub preprocessed: Option<String>,
    /// `-MF`, or what `-MD` implies.
    pub depfile: Option<String>,
    /// `-Vi`.
    pub lists_includes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Compile,
    /// `-T rootsig_1_x`.
    CompileRootSignature,
    /// `-P`.
    Preprocess,
    /// `-M`.
    ListDependencies,
    /// `-dumpbin`: verifies and lists a compiled shader.
    Disassemble,
    Help,
    Version,
}

/// Reads the arguments that `tool` would take, response files included. The error is a message for the user.
pub fn parse(tool: Tool, arguments: &[impl AsRef<str>]) -> Result<Command, String> {
    let mut command = parse_flags(tool, arguments)?;
    // The older form of preprocessing, which is FXC's only one, names its output first.
    if command.action == Action::Preprocess && command.preprocessed.is_none() && command.inputs.len() == 2 {
        command.preprocessed = Some(command.inputs.remove(0));
    }
    match (command.action, command.inputs.as_slice()) {
        (Action::Help | Action::Version, _) => Ok(command),
        (_, []) => Err("no input file".to_owned()),
        (_, [first, second, ..]) => Err(format!("more than one input file: `{first}` and `{second}`")),
        (Action::Compile, _) if command.options.model.is_none() => {
            Err("no target profile; pass one such as `-T ps_6_0`".to_owned())
        }
        _ => Ok(command),
    }
}

impl Tool {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [("dxc", Self::Dxc), ("fxc", Self::Fxc)]
            .into_iter()
            .find(|tool| tool.0.eq_ignore_ascii_case(name))
            .map(|tool| tool.1)
    }
}

pub(crate) fn run(tool: Tool, arguments: &[String]) -> bool {
    match arguments {
        [common @ .., flag, path] if flag == "--batch" => batch::run(tool, common, path),
        _ => match parse(tool, arguments) {
            Ok(command) => {
                let mut session = Session::new();
                let outcome = session.execute(&command);
                let succeeded = outcome.write(&mut session.outputs).print();
                // The process is about to end, which frees memory faster.
                std::mem::forget(session);
                succeeded
            }
            Err(message) => Report::usage_error(message).print(),
        },
    }
}
