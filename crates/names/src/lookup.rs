//! From a literal to the module that it names, or to the reason why it names none.

use prismc_base::{SourceLanguage, suggest};
use uuid::Uuid;

use crate::form::{Form, Name, ROOT};
use crate::index::{Asset, Index, MODULE, Module, category, segments};
use crate::{AssetFiles, Framework, Target, builtin};

/// Why a literal gives no text.
pub enum Miss {
    /// It can only be a file.
    NoName,
    /// No module has any of these identities, by mount and segments.
    Absent(Vec<(usize, String)>),
    /// It names nothing from where it is written.
    Unknown(String),
    /// It names something that is in error.
    Fault(String),
}

/// A file within a mount.
pub struct Base {
    pub mount: usize,
    path: String,
}

impl Base {
    /// The asset that the file belongs to: the folder around it if that is one, or else the file itself.
    pub fn asset(&self) -> &str {
        let folder = parent(&self.path);
        if category(folder).is_some_and(|category| category != "package") { folder } else { &self.path }
    }

    /// The folders around its asset, innermost first. The last is the mount's, which is empty.
    fn folders(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(parent(self.asset())), |&folder| (!folder.is_empty()).then(|| parent(folder)))
    }
}

impl AssetFiles<'_> {
    pub(crate) fn index(&self) -> &Index {
        self.names.index.get_or_init(|| Index::new(&self.names.mounts, &self.names.tree))
    }

    /// An asset by that name, or else a framework module.
    pub(crate) fn resolve(
        &self,
        literal: &str,
        includer: Option<&str>,
        language: SourceLanguage,
    ) -> Result<Target, Miss> {
        let found = Name::parse(literal).map_or(Err(Miss::NoName), |name| self.find(name, includer));
        let miss = match found {
            Ok(module) => return self.target(module, language),
            Err(fault @ Miss::Fault(_)) => return Err(fault),
            Err(miss) => miss,
        };
        let path = match (self.names.framework(literal), Form::of(literal)) {
            (Some(Framework::File(path)), _) => path.clone(),
            (Some(Framework::Text(_)), _) => format!("{}{literal}", builtin::FOLDER),
            (None, Form::Framework) => {
                let keys = self.names.mounts.modules.iter().map(|module| module.0.as_str());
                let advice = suggest(literal, keys).map_or("register it with `--module`".to_owned(), did_you_mean);
                return Err(Miss::Unknown(format!("no framework module has that name; {advice}")));
            }
            (None, _) => return Err(miss),
        };
        Ok(Target { path, guid: None, identity: None })
    }

    /// `None` if it can only be a file that is missing.
    pub(crate) fn explain(&self, miss: Miss) -> Option<String> {
        let (index, tried) = match miss {
            Miss::NoName => return None,
            Miss::Unknown(reason) | Miss::Fault(reason) => return Some(reason),
            Miss::Absent(tried) => (self.index(), tried),
        };
        let identities: Vec<_> =
            tried.iter().map(|(mount, segments)| index.mounts[*mount].identity(segments)).collect();
        if let Some((identity, category)) = tried.iter().zip(&identities).find_map(|((mount, wanted), identity)| {
            Some((identity, index.mounts[*mount].assets(wanted).iter().find_map(Asset::category)?))
        }) {
            return Some(format!("`{identity}` is a `{category}`, not a `{MODULE}`"));
        }
        let known = || index.catalogue(self.files).modules.iter().map(|module| module.identity.as_str());
        let near = identities.iter().find_map(|identity| {
            let last = last_segment(identity);
            let is_sibling = |other: &&str| other.strip_suffix(last_segment(other)) == identity.strip_suffix(last);
            let misspelt = suggest(last, known().filter(is_sibling).map(last_segment));
            let sibling = known().filter(is_sibling).find(|other| Some(last_segment(other)) == misspelt);
            sibling.or_else(|| known().find(|other| last_segment(other) == last))
        });
        let advice = near.map_or(String::new(), |near| format!("; {}", did_you_mean(near)));
        Some(format!("there is no module `{}`{advice}", identities.join("` or `")))
    }

    /// `None` for generated text, a framework module, or a file outside every mount.
    pub(crate) fn base(&self, path: Option<&str>) -> Option<Base> {
        let (path, index) = (path?, self.index());
        let is_it = |(key, module): &(String, Framework)| match module {
            Framework::File(file) => file == path,
            Framework::Text(_) => path.strip_prefix(builtin::FOLDER) == Some(key),
        };
        if self.names.mounts.modules.iter().any(is_it) {
            return None;
        }
        if let Some(path) = path.strip_prefix(builtin::FOLDER) {
            let mount = index.mounts.iter().position(|mount| mount.prefix == builtin::FOLDER)?;
            return Some(Base { mount, path: path.to_owned() });
        }
        let real = self.names.tree.real_path(path)?;
        let mounts = index.mounts.iter().enumerate();
        let inside = mounts.filter_map(|(at, mount)| Some((at, real.strip_prefix(mount.real.as_ref()?).ok()?)));
        let (mount, relative) = inside.min_by_key(|(_, relative)| relative.as_os_str().len())?;
        let is_among_libraries = index.libraries.as_ref().is_some_and(|libraries| real.starts_with(libraries));
        let path = relative.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        (!is_among_libraries || index.mounts[mount].name != ROOT).then_some(Base { mount, path })
    }

    fn find(&self, name: Name<'_>, includer: Option<&str>) -> Result<Module, Miss> {
        let index = self.index();
        let base = || {
            let reason = "the name is relative, and this source has no base: it lies in no mount (see `--root`)";
            self.base(includer).ok_or_else(|| Miss::Unknown(reason.to_owned()))
        };
        let within = |mount, folder: &str, path: &str| {
            let separator = if folder.is_empty() { "" } else { "/" };
            (mount, format!("{}{separator}{}", segments(folder), path.replace('.', "/")))
        };
        let modules = |(mount, segments): &(usize, String)| {
            index.mounts[*mount].assets(segments).into_iter().filter(|asset| asset.category() == Some(MODULE))
        };
        let has_root = self.names.mounts.root.is_some();
        let tried = match name {
            Name::Guid(guid) => {
                let malformed = || index.catalogue(self.files).modules.iter().find_map(|it| it.guid.clone().err());
                let absent = || malformed().map_or(Miss::Unknown("no module has that guid".to_owned()), Miss::Fault);
                return self.owner_of(guid)?.cloned().ok_or_else(absent);
            }
            Name::Mounted { mount, path } => {
                let flag = if mount == ROOT { "--root" } else { "--lib" };
                let unmounted = || Miss::Unknown(format!("nothing is mounted as `@{mount}`; see `{flag}`"));
                vec![within(index.mounts.iter().position(|known| known.name == mount).ok_or_else(unmounted)?, "", path)]
            }
            Name::InPackage(path) => {
                let base = base()?;
                let package = base.folders().find(|folder| category(folder) == Some("package"));
                vec![within(base.mount, package.unwrap_or(""), path)]
            }
            Name::Relative { folders_up, path } => {
                let base = base()?;
                let outside = || Miss::Unknown(format!("its dots lead out of `@{}`", index.mounts[base.mount].name));
                vec![within(base.mount, base.folders().nth(folders_up).ok_or_else(outside)?, path)]
            }
            Name::Identity(path) if has_root && modules(&within(0, "", path)).next().is_some() => {
                vec![within(0, "", path)]
            }
            Name::Identity(path) => (0..index.mounts.len()).map(|mount| within(mount, "", path)).collect(),
        };
        match &tried.iter().flat_map(modules).map(|asset| asset.module(self.files)).collect::<Vec<_>>()[..] {
            [module] => Ok(module.clone()),
            [one, other, ..] => Err(Miss::Fault(format!("both `{}` and `{}` have that name", one.path, other.path))),
            // With nothing mounted, `common.hlsli` is far more likely a file.
            [] if matches!(name, Name::Identity(_)) && !has_root && self.names.mounts.libraries.is_empty() => {
                Err(Miss::NoName)
            }
            [] => Err(Miss::Absent(tried)),
        }
    }

    fn owner_of(&self, guid: Uuid) -> Result<Option<&Module>, Miss> {
        let catalogue = self.index().catalogue(self.files);
        let mut owners = catalogue.by_guid.get(&guid).into_iter().flatten().map(|&at| &catalogue.modules[at]);
        match (owners.next(), owners.next()) {
            (Some(one), Some(other)) => {
                Err(Miss::Fault(format!("both `{}` and `{}` have the guid {guid}", one.path, other.path)))
            }
            (only, _) => Ok(only),
        }
    }

    fn target(&self, module: Module, language: SourceLanguage) -> Result<Target, Miss> {
        let guid = module.guid.map_err(Miss::Fault)?;
        // A sidecar may have been copied with its module.
        if module.has_sidecar {
            self.owner_of(guid)?;
        }
        let file = format!("module.{}", language.extension());
        let path = match module.files {
            None => module.path,
            Some(files) if files.contains(&file) => format!("{}/{file}", module.path),
            Some(_) => return Err(Miss::Fault(format!("the module `{}` has no `{file}`", module.path))),
        };
        Ok(Target { path, guid: Some(guid.to_string()), identity: Some(module.identity) })
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn last_segment(identity: &str) -> &str {
    identity.rsplit(['.', ':']).next().unwrap_or(identity)
}

fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}
