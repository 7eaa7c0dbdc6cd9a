//! Saves a workspace to the cache, and restores it. A save writes only what has changed.

use std::path::Path;

use rayon::prelude::*;

use super::cache::{self, Blob, Cache, Catalog, Header, PackReader, PackWriter, Record, Stored};
use super::dependencies::Saved;
use super::file::{File, Linked};
use super::walk::Surroundings;
use super::{Lifetime, State, Workspace, workers};
use crate::graph::Fragment;
use crate::semantics::{Manifest, Origin};

impl Workspace {
    /// A failure costs only time, so it is not reported.
    pub fn save(&mut self) {
        if let Some(cache) = &mut self.cache
            && !self.state.is_saved
            && !self.state.files.is_empty()
        {
            self.state.is_saved = workers().install(|| self.state.save(cache)).is_some();
        }
    }
}

impl State {
    /// It has no root yet. Its fragments are read at once, and all else on first use.
    pub(super) fn restore(cache: &mut Cache, lifetime: Lifetime) -> Option<(State, Saved)> {
        let Catalog { header, files } = cache.read_catalog()?;
        let packs = cache.location.reader();
        let manifests_blob = packs.blob(header.manifests)?;
        let manifests: Vec<Manifest> = cache::decode(&manifests_blob)?;
        let restore = |records: Vec<Record>, origin| {
            records
                .into_par_iter()
                .map(|it| File::restore(it, origin, &packs, lifetime))
                .collect::<Option<_>>()
        };
        let dependencies = cache::decode(&packs.blob(header.dependencies)?)?;
        let state = State {
            surroundings: Surroundings { manifests: manifests.into(), ..Surroundings::default() },
            manifests_blob: Some(manifests_blob),
            files: restore(files, Origin::Tree)?,
            library: restore(header.library, Origin::Library)?,
            database: None,
            remarks: header.remarks,
            settings: header.settings,
            is_saved: true,
            ..State::default()
        };
        Some((state, dependencies))
    }

    fn save(&mut self, cache: &mut Cache) -> Option<()> {
        let location = cache.location.clone();
        let live = self.all_files().flat_map(File::blobs).chain(&self.manifests_blob);
        let packs = location.writer(live)?;
        let manifests = &*self.surroundings.manifests;
        let manifests = write(&packs, &self.manifests_blob, || cache::encode(&manifests))?;
        let dependencies = packs.append(&cache::encode(&self.dependencies.saved()))?;
        let root = &self.surroundings.root;
        // The fragments lie together, since they are read together.
        let fragments = self.all_files().map(|file| {
            let linked = file.linked.as_ref()?;
            write(&packs, &linked.fragment_blob, || linked.fragment.as_bytes())
        });
        let fragments: Vec<Blob> = fragments.collect::<Option<_>>()?;
        let files = self.files.par_iter().chain(&self.library).zip(fragments);
        let blobs: Vec<[Blob; 4]> = files
            .map(|(file, fragment)| file.save(root, &packs, fragment))
            .collect::<Option<_>>()?;
        let packs_in_use = packs.finish()?;

        let all = self.files.iter_mut().chain(&mut self.library).zip(blobs);
        let mut files: Vec<Record> = all.map(|(file, blobs)| file.saved_as(blobs)).collect();
        let header = Header {
            settings: self.settings,
            manifests: self.manifests_blob.insert(manifests).place,
            dependencies: dependencies.place,
            remarks: self.remarks.clone(),
            library: files.split_off(self.files.len()),
        };
        cache.commit(Catalog { header, files }, &packs_in_use)
    }
}

impl File {
    fn restore(
        record: Record,
        origin: Origin,
        packs: &PackReader,
        lifetime: Lifetime,
    ) -> Option<File> {
        let Record { path, stamp, digest, facts, summaries, fragment, names_read } = record;
        let blob = packs.blob(fragment)?;
        let linked = Linked {
            fragment: match lifetime {
                Lifetime::Brief => Fragment::from_bytes(blob.map()?),
                Lifetime::Long => Fragment::from_words(blob.read()?),
            },
            fragment_blob: Some(blob),
            names_read: Stored::saved(packs.blob(names_read)?),
        };
        let (sources, facts) = (Stored::saved(packs.blob(summaries)?), Some(packs.blob(facts)?));
        Some(File { path, origin, stamp, digest, sources, facts, linked: Some(linked) })
    }

    fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let linked = self.linked.iter().flat_map(|it| [&it.fragment_blob, &it.names_read.blob]);
        [&self.facts, &self.sources.blob].into_iter().chain(linked).flatten()
    }

    fn save(&self, root: &Path, packs: &PackWriter<'_>, fragment: Blob) -> Option<[Blob; 4]> {
        let linked = self.linked.as_ref()?;
        Some([
            write(packs, &self.facts, || self.encode_facts(root))?,
            write(packs, &self.sources.blob, || self.encode_summaries(root))?,
            fragment,
            write(packs, &linked.names_read.blob, || bytemuck::cast_slice(linked.names_read()))?,
        ])
    }

    fn saved_as(&mut self, [facts, summaries, fragment, names_read]: [Blob; 4]) -> Record {
        let linked = self.linked.as_mut().expect("it was saved");
        Record {
            path: self.path.clone(),
            stamp: self.stamp,
            digest: self.digest,
            facts: self.facts.insert(facts).place,
            summaries: self.sources.blob.insert(summaries).place,
            fragment: linked.fragment_blob.insert(fragment).place,
            names_read: linked.names_read.blob.insert(names_read).place,
        }
    }
}

/// Encodes a value only if the cache does not have it yet.
fn write<B: AsRef<[u8]>>(
    packs: &PackWriter<'_>,
    saved: &Option<Blob>,
    encode: impl FnOnce() -> B,
) -> Option<Blob> {
    match saved {
        Some(blob) => packs.carry_over(blob),
        None => packs.append(encode().as_ref()),
    }
}
