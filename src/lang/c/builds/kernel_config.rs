//! The `.config` that Kconfig writes for Linux and the projects that borrow its build.

use rustc_hash::FxHashMap;

use crate::lang::c::platforms::{architecture_named, architecture_of_option};
use crate::semantics::Layout;

pub const PREFIX: &str = "CONFIG_";
/// Ends the macro for an option that is built as a module.
pub const MODULE: &str = "_MODULE";

pub struct KernelConfig {
    /// The macros that it defines. Any other option is undefined.
    pub options: FxHashMap<String, String>,
    pub architecture: Option<&'static str>,
}

pub fn read(layout: &mut Layout<'_, '_>) -> Option<KernelConfig> {
    let manifest = layout.manifests(".config").next()?;
    let lines = || manifest.text.lines().map(str::trim);
    // Other programs keep their settings under this name too.
    lines().find(|line| line.trim_start_matches(['#', ' ']).starts_with(PREFIX))?;
    let mut options = FxHashMap::default();
    for (line, number) in lines().zip(1..) {
        match line.split_once('=').filter(|(name, _)| name.starts_with(PREFIX)) {
            Some((name, "n")) => _ = options.remove(name),
            Some((name, "y")) => _ = options.insert(name.to_owned(), "1".to_owned()),
            Some((name, "m")) => _ = options.insert(format!("{name}{MODULE}"), "1".to_owned()),
            Some((name, value)) => _ = options.insert(name.to_owned(), value.to_owned()),
            None if line.starts_with('#') => {
                let unset = line.strip_prefix("# ").and_then(|it| it.strip_suffix(" is not set"));
                unset.into_iter().for_each(|name| _ = options.remove(name));
            }
            None if line.is_empty() => {}
            None => {
                layout.reject(manifest, format!("line {number} sets no option, and is left out"))
            }
        }
    }
    // `CONFIG_X86_32` says more than the `CONFIG_X86` beside it.
    let named = options.keys().filter_map(|name| Some((name.len(), architecture_of_option(name)?)));
    // The first lines hold `# Linux/arm64 6.1.0 Kernel Configuration`.
    let titled = || lines().find_map(|line| line.strip_prefix("# Linux/")?.split(' ').next());
    let architecture =
        named.max().map(|(_, name)| name).or_else(titled).and_then(architecture_named);
    let used = architecture.filter(|_| !layout.settings.is_target_given);
    let effect = used.map(|it| format!(" and the architecture {it}")).unwrap_or_default();
    layout.report_use(manifest, format!("macros for {} options{effect}", options.len()));
    Some(KernelConfig { options, architecture })
}
