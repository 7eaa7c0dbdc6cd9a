//! Which files are for one architecture, as `arch/arm64/irq.c` and `switch_x86.S` are.
//!
//! A name counts only beside that of another architecture, since a lone `arm/` may be a robot's.

use rustc_hash::FxHashMap;

use crate::facts::Name;
use crate::lang::c::platforms::is_architecture;
use crate::semantics::Platform;

/// Folders under `arch` that hold what the architectures share.
const SHARED_FOLDERS: [&str; 7] =
    ["common", "configs", "generic", "inc", "include", "shared", "src"];

/// The default is that of a file for any architecture.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub struct Architecture {
    pub name: Name,
    /// A bit for each of [`Platform::ARCHITECTURES`] that the name covers: `x86` has two.
    covers: u32,
    pub is_target: bool,
    /// The target has a folder or file of its own beside this one.
    pub is_replaced: bool,
}

impl Architecture {
    pub fn is_any(self) -> bool {
        self.name.is_empty()
    }

    /// Whether no program holds code for both.
    pub fn excludes(self, other: Architecture) -> bool {
        self.name != other.name
            && !self.is_any()
            && !other.is_any()
            && self.covers & other.covers == 0
    }
}

/// The architecture of each of `paths`, which are from the root.
pub fn of_paths(paths: &[&str], target: &str) -> Vec<Architecture> {
    let mut siblings: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let candidates = Vec::from_iter(paths.iter().map(|path| Vec::from_iter(candidates(path))));
    for &(before, name) in candidates.iter().flatten() {
        let names = siblings.entry(before).or_default();
        // Paths are in order, so a folder's files follow each other.
        if names.last() != Some(&name) {
            names.push(name);
        }
    }
    siblings.retain(|_, names| names.len() > 1 && names.iter().any(|it| is_known(it)));
    let with_target: FxHashMap<&str, bool> = siblings
        .iter()
        .map(|(before, names)| (*before, names.iter().any(|it| is_architecture(it, target))))
        .collect();
    let architecture = |&(before, name): &(&str, &str)| {
        let (has_target, is_target) = (*with_target.get(before)?, is_architecture(name, target));
        let covered = Platform::ARCHITECTURES.iter().map(|it| is_architecture(name, it));
        let covers = covered.fold(0, |bits, is_covered| bits << 1 | u32::from(is_covered));
        let is_replaced = has_target && !is_target;
        Some(Architecture { name: Name::new(name), covers, is_target, is_replaced })
    };
    candidates.iter().map(|it| it.iter().find_map(architecture).unwrap_or_default()).collect()
}

/// The names in `path` that may be an architecture's, each with what stands before it.
fn candidates(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let folders = path.match_indices('/').filter_map(|(slash, _)| {
        let (before, rest) = path.split_at(slash + 1);
        let (name, _) = rest.split_once('/')?;
        // A kernel has architectures that we know by no name.
        let is_listed = before.ends_with("/arch/") && !SHARED_FOLDERS.contains(&name);
        (is_listed || is_known(name)).then_some((before, name))
    });
    // In C, `decode_arm.c` and `decode_x86.c` may well be parts of one program.
    let stem = path.strip_suffix(".S").or(path.strip_suffix(".s")).unwrap_or_default();
    let endings = stem.match_indices(['/', '_', '-']).map(|(at, _)| stem.split_at(at + 1));
    folders.chain(endings.filter(|(_, ending)| is_known(ending)))
}

fn is_known(name: &str) -> bool {
    Platform::ARCHITECTURES.contains(&Platform::usual_name(name))
        || matches!(name, "powerpc" | "ppc" | "s390" | "sparc")
}
