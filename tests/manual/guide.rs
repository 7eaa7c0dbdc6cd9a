//! The guide explores the crate `ignore`. callscope depends on it, so cargo has fetched its source.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::page::{Page, ROOT};

pub const PATH: &str = "docs/guide.md";

/// The source of the locked version of `ignore`, which must be the one that the guide names.
pub fn crate_folder(guide: &Page) -> PathBuf {
    // Without the filter, cargo would want the crates of other platforms, which it never fetched.
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--frozen", "--format-version=1", "--filter-platform=host-tuple"])
        .current_dir(ROOT)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let package = packages.iter().find(|package| package["name"] == "ignore").unwrap();

    let version = package["version"].as_str().unwrap();
    assert!(
        guide.text.contains(&format!("/ignore-{version} ")),
        "Cargo.lock now has ignore {version}, but {PATH} explores another version. Change the \
         version there, run this test with UPDATE_MANUAL=1, and check the prose, the screens and \
         the stack trace against the new outputs."
    );
    Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap().to_owned()
}
