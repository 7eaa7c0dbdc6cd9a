//! The build that the user's options describe.

use anyhow::{Result, bail};

use super::Options;
use crate::semantics::{Platform, Settings};
use crate::text::path::join_path;

pub fn settings(options: &Options, root: &str) -> Result<Settings> {
    let host = (std::env::consts::OS, std::env::consts::ARCH);
    let (os, arch) =
        options.target.as_deref().map_or(host, |it| it.split_once('/').unwrap_or((it, "")));
    let (os, arch) = (Platform::usual_name(os), Platform::usual_name(arch));
    let is_known = Platform::SYSTEMS.contains(&os) && Platform::ARCHITECTURES.contains(&arch);
    if let Some(target) = options.target.as_ref().filter(|_| !is_known) {
        let (systems, architectures) =
            (Platform::SYSTEMS.join(", "), Platform::ARCHITECTURES.join(", "));
        bail!(
            "`{target}` is no target; give OS/ARCH, with an OS among {systems} and an ARCH among {architectures}"
        );
    }
    Ok(Settings {
        os: os.to_owned(),
        arch: arch.to_owned(),
        is_target_given: options.target.is_some(),
        defined: options.defined.clone(),
        undefined: options.undefined.clone(),
        include_folders: options.include_folders.iter().map(|it| join_path(root, it)).collect(),
    })
}
