//! The files that go with some scenes: a module's folder or ZIP, or the folder that an export lies in. Nothing
//! outside those is ever read, since a downloaded scene must not pull a picture of its reader's into a pack.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use farscroll_world::fold;
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::Cause;
use crate::error::refuse;

const MANIFESTS: [&str; 3] = ["module.json", "world.json", "system.json"];
const DEEPEST: usize = 16;
const MOST_FILES: usize = 500_000;
/// Of one database or JSON file, and of one picture in a ZIP.
const MOST_BYTES: u64 = 1 << 30;

pub(super) struct Files {
    root: PathBuf,
    /// With the folder that its files are taken out into.
    zip: Option<(Mutex<ZipArchive<File>>, TempDir)>,
    /// From the root, with forward slashes, in order.
    pub(super) names: Vec<String>,
}

pub(super) fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

fn zip_fault(cause: impl std::fmt::Display) -> Cause {
    Cause::Refused(format!("it is a damaged ZIP: {cause}"))
}

/// The names that a ZIP holds, unless it is a pack.
pub(super) fn names_in_zip(archive: &ZipArchive<File>) -> Option<Vec<String>> {
    let names: Vec<String> = archive.file_names().filter_map(|name| Some(name.ok()?.into_owned())).collect();
    names.iter().all(|name| !name.ends_with("manifest.ron")).then_some(names)
}

impl Files {
    pub(super) fn of_zip(path: &Path) -> Result<Self, Cause> {
        let archive = ZipArchive::new(File::open(path)?).map_err(zip_fault)?;
        let Some(mut names) = names_in_zip(&archive) else {
            refuse!("it is a pack already, not a map to chunk")
        };
        names.retain(|name| !name.ends_with('/') && !name.starts_with("__MACOSX"));
        names.sort();
        Ok(Self {
            root: path.to_owned(),
            zip: Some((archive.into(), tempfile::tempdir().map_err(Cause::Write)?)),
            names,
        })
    }

    /// Those of the module that a file or a folder is in, and its own name among them. In no module, they are
    /// a folder's own files, or those beside a file.
    pub(super) fn around(path: &Path) -> Result<(Self, String), Cause> {
        const FURTHEST_UP: usize = 4;
        let path = std::path::absolute(path)?;
        let own = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let module = own.ancestors().take(FURTHEST_UP).find(|folder| {
            has_manifest(folder)
                || folder.join("packs").is_dir()
                    && (*folder == path || path.starts_with(folder.join("packs")))
        });
        let (root, depth) = module.map_or((own, 1), |module| (module, DEEPEST));
        let name = |file: &Path| {
            file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        let is_shown = |file: &walkdir::DirEntry| {
            file.depth() == 0
                || !file.file_name().to_string_lossy().starts_with('.') && file.file_name() != "node_modules"
        };
        let files = WalkDir::new(root).max_depth(depth).into_iter().filter_entry(is_shown).flatten();
        let mut names: Vec<String> = files
            .filter(|file| file.file_type().is_file())
            .take(MOST_FILES)
            .map(|file| name(file.path()))
            .collect();
        names.extend(path.is_file().then(|| name(&path)));
        names.sort();
        names.dedup();
        Ok((Self { root: root.to_owned(), zip: None, names }, name(&path)))
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Where a file can be read.
    pub(super) fn path(&self, name: &str) -> Result<PathBuf, Cause> {
        let Some((archive, folder)) = &self.zip else { return Ok(self.root.join(name)) };
        let path = folder.path().join(self.names.partition_point(|other| **other < *name).to_string());
        let mut archive = archive.lock().map_err(zip_fault)?;
        if !path.exists() {
            let entry = archive.by_name(name).map_err(zip_fault)?;
            if entry.size() > MOST_BYTES {
                refuse!("{name} is over the limit of {} GB; unzip the module first", MOST_BYTES >> 30);
            }
            let copied =
                std::io::copy(&mut entry.take(MOST_BYTES), &mut File::create(&path).map_err(Cause::Write)?);
            copied.inspect_err(|_| _ = std::fs::remove_file(&path)).map_err(zip_fault)?;
        }
        Ok(path)
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>, Cause> {
        let path = self.path(name)?;
        if path.metadata()?.len() > MOST_BYTES {
            refuse!("{name} is over the limit of {} GB", MOST_BYTES >> 30);
        }
        Ok(std::fs::read(path)?)
    }

    /// The file whose path ends most like one that a scene gives.
    pub(super) fn find(&self, wanted: &str) -> Option<&str> {
        let decoded = percent_encoding::percent_decode_str(wanted).decode_utf8_lossy();
        let best = |wanted: &str| {
            let parts: Vec<String> = wanted.rsplit(['/', '\\']).map(fold).collect();
            let likeness = |name: &str| {
                name.rsplit('/').zip(&parts).take_while(|(own, part)| fold(own) == **part).count()
            };
            let alike =
                self.names.iter().map(|name| (likeness(name), name.as_str())).filter(|&(parts, _)| parts > 0);
            alike.min_by_key(|&(parts, name)| (std::cmp::Reverse(parts), name.len())).map(|(_, name)| name)
        };
        best(decoded.split('?').next().unwrap_or_default()).or_else(|| best(wanted))
    }

    /// A picture in another package of the same Foundry installation, by its whole path.
    pub(super) fn installed(&self, wanted: &str) -> Option<PathBuf> {
        const KINDS: [&str; 3] = ["modules", "worlds", "systems"];
        let kind = self
            .root
            .parent()
            .filter(|kind| self.zip.is_none() && KINDS.iter().any(|name| kind.ends_with(name)))?;
        let path = PathBuf::from(&*percent_encoding::percent_decode_str(wanted).decode_utf8_lossy());
        let stays_inside = path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        let data = kind.parent().filter(|data| data.ends_with("Data"))?;
        Some(data.join(&path)).filter(|found| stays_inside && found.is_file())
    }
}
