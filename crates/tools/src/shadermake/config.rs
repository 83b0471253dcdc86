//! ShaderMake's configuration file: a line for each shader, with `{a,b}` groups that multiply it.

use prismc_build::{MAX_STEPS, error_at, read_text};
use prismc_compiler::Diagnostic;

use super::Platform;

pub(super) struct Config {
    pub path: String,
    text: String,
}

/// One expansion of a line, apart from its macros.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Compilation {
    pub source: String,
    pub profile: String,
    pub entry: String,
    pub model: Option<String>,
    pub optimization: Option<u32>,
    /// Flags for the compiler, each for one platform or for all.
    pub options: Vec<(Option<Platform>, String)>,
    folder: Option<String>,
    suffix: String,
}

impl Config {
    pub fn load(path: &str) -> Result<Self, Box<Diagnostic>> {
        Ok(Self { text: read_text(path)?, path: path.to_owned() })
    }

    /// Visits each compilation with its macros, sorted and joined by spaces. An error gets the line's place.
    pub fn for_each(
        &self,
        defines: &[String],
        mut visit: impl FnMut(&Compilation, String) -> Result<(), String>,
    ) -> Result<(), Box<Diagnostic>> {
        // Each open group's condition, and its line.
        let (mut groups, mut budget) = (Vec::<(bool, &str)>::new(), MAX_STEPS);
        let mistake = |line: &str, message| {
            let start = line.as_ptr().addr() - self.text.as_ptr().addr();
            Box::new(error_at("config", message, (&self.path, &self.text), start..start + line.len()))
        };
        for line in
            self.text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"))
        {
            let unopened = || mistake(line, "there is no `#if` for this".to_owned());
            let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with("//")).collect();
            match words[..] {
                ["#ifdef", name] => groups.push((defines.iter().any(|define| define == name), line)),
                ["#if", value @ ("0" | "1")] => groups.push((value == "1", line)),
                ["#else"] => groups.last_mut().ok_or_else(unopened)?.0 ^= true,
                ["#endif"] => _ = groups.pop().ok_or_else(unopened)?,
                _ if groups.iter().any(|group| !group.0) => {}
                _ if line.starts_with('#') => {
                    return Err(mistake(
                        line,
                        "expected `#ifdef NAME`, `#if 0`, `#if 1`, `#else` or `#endif`".to_owned(),
                    ));
                }
                _ => {
                    let mut compile =
                        |text: &str| parse(text).and_then(|(compilation, macros)| visit(&compilation, macros));
                    expand(line, &mut budget, &mut compile).map_err(|message| mistake(line, message))?;
                }
            }
        }
        Ok(())
    }
}

/// Visits each choice of one value from every group. The last group varies fastest.
fn expand(line: &str, budget: &mut usize, visit: &mut dyn FnMut(&str) -> Result<(), String>) -> Result<(), String> {
    let (mut pieces, mut rest) = (Vec::<Vec<&str>>::new(), line);
    while let Some((before, after)) = rest.split_once('{') {
        let (group, after) = after.split_once('}').ok_or("a `{` has no `}`")?;
        pieces.extend([vec![before], group.split(',').collect()]);
        rest = after;
    }
    pieces.push(vec![rest]);
    let count = pieces.iter().fold(1_usize, |count, choices| count.saturating_mul(choices.len()));
    *budget = budget.checked_sub(count).ok_or_else(|| format!("there are more than {MAX_STEPS} permutations"))?;
    (0..count).try_for_each(|number| {
        let mut period = count;
        let chosen = pieces.iter().map(|choices| {
            period /= choices.len();
            choices[number / period % choices.len()]
        });
        visit(&chosen.collect::<String>())
    })
}

fn parse(line: &str) -> Result<(Compilation, String), String> {
    let words = prismc_cli::dropin::split_words(line)?;
    let mut words = words.iter().map(|word| &**word).take_while(|word| !word.starts_with("//"));
    let source = words.next().unwrap_or_default().replace('\\', "/");
    let (mut line, mut macros) =
        (Compilation { source, entry: "main".to_owned(), ..Compilation::default() }, Vec::new());
    while let Some(word) = words.next() {
        let (flag, attached) = match word.strip_prefix("--") {
            Some(_) => word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value))),
            None => word
                .split_at_checked(2)
                .map_or((word, None), |(flag, rest)| (flag, Some(rest).filter(|it| !it.is_empty()))),
        };
        let mut value = || attached.or_else(|| words.next()).ok_or_else(|| format!("`{flag}` needs a value"));
        match flag {
            "-D" | "--define" => macros.push(value()?),
            "-T" | "--profile" => line.profile = value()?.to_owned(),
            "-E" | "--entryPoint" => line.entry = value()?.to_owned(),
            "-o" | "--output" => line.folder = Some(value()?.replace('\\', "/")),
            "-s" | "--outputSuffix" => line.suffix = value()?.to_owned(),
            "-m" | "--shaderModel" => line.model = Some(value()?.to_owned()),
            "-O" | "--optimization" => line.optimization = Some(value()?.parse().map_err(|_| "`-O` takes 0 to 3")?),
            "-X" | "--compilerOptions" => line.options.push((None, value()?.to_owned())),
            "--compilerOptionsDXIL" => line.options.push((Some(Platform::Dxil), value()?.to_owned())),
            "--compilerOptionsSPIRV" => line.options.push((Some(Platform::Spirv), value()?.to_owned())),
            _ => return Err(format!("`{word}` is not an option of a shader")),
        }
    }
    if line.profile.is_empty() {
        return Err("the shader needs a profile, such as `-T ps`".to_owned());
    } else if let Some(spaced) = macros.iter().find(|definition| definition.contains(char::is_whitespace)) {
        return Err(format!("the macro `{spaced}` holds white space, which a permutation's key cannot"));
    }
    macros.sort_unstable();
    Ok((line, macros.join(" ")))
}

impl Compilation {
    /// The output's path without the hash of the macros or the platform's extension.
    pub fn output_name(&self, flattens: bool) -> String {
        let (folder, file) = self.source.rsplit_once('/').unwrap_or(("", &self.source));
        let folder = self.folder.as_deref().unwrap_or(if flattens { "" } else { folder });
        let mut parts = Vec::new();
        for part in folder.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match part {
                // A source above the configuration is written below the output folder all the same.
                ".." if self.folder.is_none() || !parts.is_empty() => _ = parts.pop(),
                part => parts.push(part),
            }
        }
        let entry = if self.entry == "main" { String::new() } else { format!("_{}", self.entry) };
        let file =
            before_first_dot(file.rsplit_once('.').map_or(file, |(stem, _)| stem), &(self.suffix.clone() + &entry));
        parts.push(&file);
        parts.join("/")
    }
}

/// `path` with `addition` before the first dot of its file name, or else at the end.
pub(super) fn before_first_dot(path: &str, addition: &str) -> String {
    let file = path.rfind('/').map_or(0, |slash| slash + 1);
    let (start, rest) = path.split_at(path[file..].find('.').map_or(path.len(), |dot| file + dot));
    [start, addition, rest].concat()
}
