//! What the user asked to explore: a tree, a tree with a profile laid over it, or a profile alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Snapshot;
use crate::formats::profile::Profile;
use crate::graph::Graph;
use crate::workspace;

/// Which profile to lay over the tree, and how to read it.
#[derive(Clone, Debug, Default)]
pub struct ProfileOptions {
    pub file: Option<PathBuf>,
    /// An earlier profile, to compare with.
    pub base: Option<PathBuf>,
    pub sample_type: Option<String>,
}

impl ProfileOptions {
    /// The profile at `path`, with its base if there is one.
    pub fn read(&self, path: &Path) -> Result<Profile> {
        self.with_base(Profile::read(path, self.sample_type.as_deref())?)
    }

    /// As [`ProfileOptions::read`], but `None` if `path` is a folder or some other kind of file.
    fn open(&self, path: &Path) -> Result<Option<Profile>> {
        Profile::open(path, self.sample_type.as_deref())?.map(|it| self.with_base(it)).transpose()
    }

    fn with_base(&self, mut profile: Profile) -> Result<Profile> {
        if let Some(base) = &self.base {
            profile.read_base(base)?;
        }
        Ok(profile)
    }
}

pub enum Input {
    /// A folder, a source file or a graph file.
    Tree {
        options: Box<workspace::Options>,
        workspace: workspace::Shared,
        profile: Option<Arc<Profile>>,
    },
    /// The path is itself a profile, and there is no source.
    Profile(Arc<Profile>),
}

impl Input {
    /// Reads the profile, if there is one, so that a bad one is reported before the wait for the
    /// index. It does not index.
    pub fn open(
        options: workspace::Options,
        lifetime: workspace::Lifetime,
        profile: &ProfileOptions,
    ) -> Result<Input> {
        let profile = match &profile.file {
            Some(file) => Some(Arc::new(profile.read(file)?)),
            None => {
                if let Some(alone) = profile.open(&options.path)? {
                    return Ok(Input::Profile(Arc::new(alone)));
                }
                ensure!(
                    profile.base.is_none(),
                    "--base needs a profile to compare with; try --profile FILE"
                );
                None
            }
        };
        let workspace = workspace::Shared::new(options.clone(), lifetime);
        Ok(Input::Tree { options: Box::new(options), workspace, profile })
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.shared_profile().map(Arc::as_ref)
    }

    pub fn shared_profile(&self) -> Option<&Arc<Profile>> {
        match self {
            Input::Tree { profile, .. } => profile.as_ref(),
            Input::Profile(profile) => Some(profile),
        }
    }

    /// If the path is one file and some or all of it was skipped, says so and why.
    pub fn warning(&self, graph: &Graph) -> Option<String> {
        let Input::Tree { options, .. } = self else { return None };
        let path = crate::platform::files::absolute(&options.path).ok()?;
        let skipped =
            graph.report().skipped.iter().find(|it| graph.root().join(&it.path) == path)?;
        Some(format!("{}: {}", options.path.display(), skipped.cause))
    }

    /// `file` as one that other programs can open. See [`workspace::plain_file`].
    pub fn plain_file(&self, file: PathBuf) -> Result<PathBuf> {
        match self {
            Input::Tree { options, .. } => workspace::plain_file(file, options),
            Input::Profile(_) => Ok(file),
        }
    }

    /// The snapshot of a graph that was indexed from this input, with the profile's costs on it.
    pub fn snapshot(&self, graph: Arc<Graph>) -> Snapshot {
        let mut snapshot = match self.profile() {
            Some(profile) => Snapshot::measured(profile.lay_over(&graph)),
            None => Snapshot::new(graph),
        };
        if let Input::Tree { options, workspace, .. } = self {
            snapshot.options = Some((**options).clone());
            snapshot.workspace = Some(workspace.clone());
        }
        snapshot
    }

    /// A snapshot of the input as it is now. `index` is called unless it is a profile alone.
    pub fn load(
        &self,
        index: impl FnOnce(&workspace::Shared) -> Result<Graph>,
    ) -> Result<Snapshot> {
        Ok(match self {
            Input::Tree { workspace, .. } => self.snapshot(Arc::new(index(workspace)?)),
            Input::Profile(profile) => Snapshot::of_profile(profile),
        })
    }
}
