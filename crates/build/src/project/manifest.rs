//! `prismc.toml` as it is written. Values keep their places, so that a mistake found later still gets its line.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobSet};
use prismc_base::suggest;
use prismc_compiler::Diagnostic;
use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use toml::Spanned;

use crate::diagnostics::error_at;
use crate::layers::read_text;

pub const MANIFEST: &str = "prismc.toml";
const VERSION: &str = "1";

pub(super) type Checked<T> = Result<T, Box<Diagnostic>>;
pub(super) type Text = Spanned<Scalar>;

#[derive(Default)]
pub(super) struct Manifest {
    /// Resolved, or empty if there is no file.
    pub path: String,
    text: String,
    pub root: Root,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Root {
    version: Option<Text>,
    pub layers: List,
    pub out: Option<Text>,
    pub name: Option<Text>,
    pub backends: List,
    pub format: Option<Text>,
    pub engine: Option<Spanned<serde_json::Value>>,
    pub include: List,
    pub defines: List,
    pub ignore: List,
    pub copy: List,
    pub libraries: BTreeMap<String, Text>,
    pub modules: BTreeMap<String, Text>,
    pub options: Options,
    pub shader: Vec<Shader>,
    pub cook: Vec<Cook>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cook {
    pub source: List,
    pub extension: Option<Text>,
    #[serde(default)]
    pub settings: prismc_cook::Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shader {
    pub source: List,
    #[serde(default)]
    pub entries: List,
    pub stage: Option<Text>,
    #[serde(default)]
    pub backends: List,
    #[serde(default)]
    pub defines: List,
    #[serde(default)]
    pub axes: BTreeMap<Spanned<String>, List>,
    #[serde(default)]
    pub exclude: Vec<Spanned<BTreeMap<Spanned<String>, List>>>,
    pub output: Option<Text>,
    #[serde(default)]
    pub options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Options {
    pub hlsl: Option<Text>,
    pub model: Option<Text>,
    pub optimise: Option<bool>,
    pub debug: Option<bool>,
    pub warnings: Option<Text>,
    pub reflection: Option<bool>,
    pub structs: Option<List>,
    pub row_major: Option<bool>,
    pub native_16_bit_types: Option<bool>,
    pub vulkan: Option<Text>,
    pub layout: Option<Text>,
    pub shifts: Option<BTreeMap<Spanned<String>, u32>>,
    pub invert_y: Option<bool>,
    pub glsl: Option<Text>,
    pub msl: Option<Text>,
    pub remap: Option<bool>,
    pub cull: Option<bool>,
}

/// A string, or a number or boolean as a macro would have it.
pub(super) struct Scalar(pub String);

/// An array of scalars, or one by itself.
#[derive(Default)]
pub(super) struct List(pub Vec<Text>);

impl Manifest {
    pub fn load(path: String) -> Checked<Self> {
        /// Read first, since another version may have other keys.
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Text>,
        }
        let mut manifest = Self { text: read_text(&path)?, path, root: Root::default() };
        let root = toml::from_str::<Root>(&manifest.text);
        let versioned = root.is_err().then(|| toml::from_str::<Versioned>(&manifest.text).ok()).flatten();
        let version =
            root.as_ref().map_or(versioned.as_ref().and_then(|it| it.version.as_ref()), |it| it.version.as_ref());
        if let Some(version) = version.filter(|version| version.get_ref().0 != VERSION) {
            return Err(manifest.mistake(version.span(), format!("this prismc reads only version {VERSION}"), None));
        }
        manifest.root = root.map_err(|cause| {
            // Serde's "unknown field `a`, expected one of `b`, `c`".
            let mut quoted = cause.message().split('`').skip(1).step_by(2);
            let near =
                quoted.next().filter(|_| cause.message().starts_with("unknown ")).and_then(|it| suggest(it, quoted));
            manifest.mistake(cause.span().unwrap_or_default(), cause.message().to_owned(), near)
        })?;
        Ok(manifest)
    }

    pub fn mistake(&self, span: Range<usize>, message: String, meant: Option<&str>) -> Box<Diagnostic> {
        let mut mistake = error_at("manifest", message, (&self.path, &self.text), span);
        mistake.help = meant.map(|meant| format!("did you mean `{meant}`?"));
        mistake.into()
    }

    /// Looks a name up.
    pub fn choose<T: Copy>(&self, what: &str, (name, span): (&str, Range<usize>), choices: &[(&str, T)]) -> Checked<T> {
        let names = || choices.iter().map(|choice| choice.0);
        prismc_driver::choose(what, name, choices)
            .map_err(|message| self.mistake(span, message, suggest(name, names())))
    }

    /// A path on disk, which starts at the manifest's folder.
    pub fn locate(&self, path: &Text) -> PathBuf {
        Path::new(&self.path).with_file_name("").join(slashed(path))
    }

    pub fn folder(&self, path: &Text) -> Checked<PathBuf> {
        let mistake = || self.mistake(path.span(), format!("there is no folder `{}`", placed(path).0), None);
        Some(self.locate(path)).filter(|folder| folder.is_dir()).ok_or_else(mistake)
    }

    pub fn glob(&self, pattern: &Text) -> Checked<Glob> {
        glob(&slashed(pattern)).map_err(|cause| self.mistake(pattern.span(), cause.to_string(), None))
    }

    pub fn globs(&self, patterns: &List) -> Checked<GlobSet> {
        let globs = patterns.0.iter().map(|pattern| self.glob(pattern)).collect::<Checked<Vec<_>>>()?;
        let span = patterns.0.first().map_or(0..0, Spanned::span);
        GlobSet::new(globs).map_err(|cause| self.mistake(span, cause.to_string(), None))
    }
}

/// A pattern of paths in the tree. `*` stays within a folder and `**` does not.
pub fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build()
}

/// A value's text and place.
pub(super) fn placed(value: &Text) -> (&str, Range<usize>) {
    (&value.get_ref().0, value.span())
}

/// A path as Windows may have spelt it.
pub(super) fn slashed(path: &Text) -> String {
    let path = path.get_ref().0.replace('\\', "/");
    path.strip_prefix("./").map_or(path.clone(), str::to_owned)
}

impl List {
    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|item| item.get_ref().0.as_str())
    }
}

/// One scalar, or several.
enum Values {
    One(Scalar),
    Many(Vec<Text>),
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Any;
        impl<'de> Visitor<'de> for Any {
            type Value = Values;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string, a number or a boolean")
            }

            fn visit_str<E>(self, value: &str) -> Result<Values, E> {
                Ok(Values::One(Scalar(value.to_owned())))
            }

            fn visit_bool<E: Error>(self, value: bool) -> Result<Values, E> {
                self.visit_i64(value.into())
            }

            fn visit_i64<E: Error>(self, value: i64) -> Result<Values, E> {
                self.visit_str(&value.to_string())
            }

            fn visit_f64<E: Error>(self, value: f64) -> Result<Values, E> {
                self.visit_str(&format!("{value:?}"))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Values, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Values::Many)
            }
        }
        deserializer.deserialize_any(Any)
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Values::deserialize(deserializer)? {
            Values::One(scalar) => Ok(scalar),
            Values::Many(_) => Err(D::Error::custom("expected one value rather than an array")),
        }
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = Spanned::<Values>::deserialize(deserializer)?;
        let span = values.span();
        Ok(Self(match values.into_inner() {
            Values::One(scalar) => vec![Spanned::new(span, scalar)],
            Values::Many(items) => items,
        }))
    }
}
