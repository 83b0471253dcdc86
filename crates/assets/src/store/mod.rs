//! Serialisation. A value becomes one tree of fields, which is written as binary, JSON, YAML or XML.

mod binary;
mod from_tree;
mod to_tree;
mod tree;
mod xml;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::tree::Tree;
use crate::{Error, Result, files};

/// How deeply lists and maps can nest.
pub const MAX_DEPTH: usize = 64;

/// A struct that is stored as a file. Give it `#[serde(default)]`, so that a missing field takes its default.
pub trait Asset: Serialize + DeserializeOwned {
    /// The `type` of text files.
    const NAME: &str;
    /// The type of binary files. Games number their own from 256.
    const ID: u32;
    /// Older versions are read, and newer ones refused.
    const VERSION: u32 = 1;

    /// Runs before writing and after reading.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Binary,
    Json,
    Yaml,
    Xml,
}

impl Format {
    /// By extension, in any case.
    pub fn of(path: &str) -> Result<Self> {
        match files::extension(path).as_str() {
            "bin" => Ok(Self::Binary),
            "json" => Ok(Self::Json),
            "yaml" | "yml" => Ok(Self::Yaml),
            "xml" => Ok(Self::Xml),
            _ => Err(error!(Unsupported, "unknown extension; expected .bin, .json, .yaml, .yml or .xml").at(path)),
        }
    }
}

pub fn write<T: Asset>(asset: &T, format: Format) -> Result<Vec<u8>> {
    asset.validate()?;
    let Tree::Map(fields) = asset.serialize(to_tree::Serializer)? else {
        return Err(error!(Invalid, "only a struct or a map can be stored"));
    };
    write_fields(fields, (T::NAME, T::ID, T::VERSION), format)
}

/// Fields that `T` lacks are added to `warnings`.
pub fn read<T: Asset>(bytes: &[u8], format: Format, warnings: &mut Vec<Error>) -> Result<T> {
    Document::parse(bytes, format)?.read(warnings)
}

fn write_fields(fields: Vec<(String, Tree)>, (name, id, version): (&str, u32, u32), format: Format) -> Result<Vec<u8>> {
    let mut tree = Tree::Map(fields);
    ensure!(tree.depth() <= MAX_DEPTH, TooLarge, "values nest more than {MAX_DEPTH} deep");
    if let Tree::Map(fields) = &mut tree
        && format != Format::Binary
    {
        let is_free = !fields.iter().any(|(key, _)| key == "type" || key == "version");
        ensure!(is_free, Invalid, "the fields `type` and `version` are reserved");
        let header = [("type", Tree::Text(name.to_owned())), ("version", Tree::Unsigned(version.into()))];
        fields.splice(..0, header.map(|(key, value)| (key.to_owned(), value)));
    }
    let text = match format {
        Format::Binary => return Ok(binary::write(id, version, &tree)),
        Format::Json => serde_json::to_string_pretty(&tree).map_err(Error::malformed)? + "\n",
        Format::Yaml => serde_norway::to_string(&tree).map_err(Error::malformed)?,
        Format::Xml => xml::write(&tree)?,
    };
    Ok(text.into_bytes())
}

/// A parsed file that has not yet been given a Rust type.
pub struct Document {
    /// A name, or the number of a binary file. A file that people write may leave it out, and the version too.
    declared_type: Option<Tree>,
    version: u32,
    fields: Vec<(String, Tree)>,
}

impl Document {
    pub fn parse(bytes: &[u8], format: Format) -> Result<Self> {
        let text = || prismc_base::decode(bytes);
        let tree = match format {
            Format::Binary => {
                let (id, version, tree) = binary::read(bytes)?;
                return Ok(Self {
                    declared_type: Some(Tree::Unsigned(id.into())),
                    version,
                    fields: tree.into_fields()?,
                });
            }
            Format::Json => serde_json::from_str(&text()).map_err(Error::malformed)?,
            Format::Yaml => serde_norway::from_str(&text()).map_err(Error::malformed)?,
            Format::Xml => xml::read(&text())?,
        };
        let mut fields = tree.into_fields()?;
        let mut take = |name| fields.iter().position(|(key, _)| key == name).map(|index| fields.remove(index).1);
        let declared_type = take("type");
        let version = take("version").map_or(Ok(1), serde::Deserialize::deserialize);
        Ok(Self { declared_type, version: version.map_err(|error| error.within("`version`"))?, fields })
    }

    /// Whether the file says that it holds a `T`.
    pub fn is<T: Asset>(&self) -> bool {
        match &self.declared_type {
            Some(Tree::Text(name)) => name.trim() == T::NAME,
            Some(Tree::Unsigned(id)) => *id == u64::from(T::ID),
            _ => false,
        }
    }

    /// The type as the file gives it.
    pub fn declared_type(&self) -> Option<String> {
        self.declared_type.as_ref().and_then(|declared| serde_json::to_string(declared).ok())
    }

    pub fn read<T: Asset>(self, warnings: &mut Vec<Error>) -> Result<T> {
        if let Some(found) = self.declared_type().filter(|_| !self.is::<T>()) {
            return Err(error!(Invalid, "the type is {found}; expected \"{}\" ({} in binary)", T::NAME, T::ID));
        }
        let (version, known) = (self.version, T::VERSION);
        ensure!(version <= known, Unsupported, "version {version} is newer than {known}, the last that can be read");
        let mut warn = |field: serde_ignored::Path| {
            warnings.push(error!(Invalid, "unknown field `{}`", field.to_string().replace(".?", "")));
        };
        let fields = serde_ignored::Deserializer::new(Tree::Map(self.fields), &mut warn);
        let asset: T = serde_path_to_error::deserialize(fields).map_err(|error| match error.path().to_string() {
            whole if whole == "." => error.into_inner(),
            field => error.into_inner().within(format_args!("`{field}`")),
        })?;
        asset.validate().map(|()| asset)
    }
}

/// For `#[serde(with = "bulk")]`: stores a `Vec` of plain data as its bytes, aligned in binary and as base64 in text.
pub mod bulk {
    use bytemuck::Pod;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(items))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        let (bytes, size) = (serde_bytes::ByteBuf::deserialize(deserializer)?, size_of::<T>());
        if !bytes.len().is_multiple_of(size) {
            return Err(D::Error::custom(format_args!("{} bytes are not a multiple of {size}", bytes.len())));
        }
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
