//! An earlier profile to compare with, and which of its functions are the newer profile's.

use std::path::Path;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::Profile;
use crate::formats::input;

#[derive(Clone, Debug)]
pub(super) struct Base {
    pub(super) profile: Profile,
    /// For each of its names, the index of the same function's name in the newer profile.
    pub(super) names: FxHashMap<u32, u32>,
}

impl Profile {
    /// Reads the base at `path`, in this profile's sample type if it has that one.
    pub fn read_base(&mut self, path: &Path) -> Result<()> {
        let base = Profile::read(path, Some(&self.sample_type));
        let base = base.or_else(|_| Profile::read(path, None))?;
        input::naming(path, || self.set_base(base))
    }

    pub fn set_base(&mut self, base: Profile) -> Result<()> {
        let (unit, base_unit) = (self.unit.name(), base.unit.name());
        ensure!(
            unit == base_unit,
            "the base is in {base_unit} and the profile in {unit}, so they cannot be compared"
        );
        let (mut by_label, mut by_place) = (FxHashMap::default(), FxHashMap::default());
        for frame in &self.frames {
            by_label.insert(self.text(frame.name), frame.name);
            // Only one of the two may have had a namesake, and so have `main (app.py)` for `main`.
            let place = (self.name(frame), self.text(frame.file));
            by_place.entry(place).or_insert(Some(frame.name)).take_if(|it| *it != frame.name);
        }
        let (mut names, mut new_texts) = (FxHashMap::default(), Vec::new());
        for frame in &base.frames {
            names.entry(frame.name).or_insert_with(|| {
                let (label, place) =
                    (base.text(frame.name), (base.name(frame), base.text(frame.file)));
                let known = by_label.get(label).copied().or_else(|| *by_place.get(&place)?);
                known.unwrap_or_else(|| {
                    new_texts.push(label.to_owned());
                    (self.texts.len() + new_texts.len() - 1) as u32
                })
            });
        }
        self.texts.extend(new_texts);
        self.base = Some(Box::new(Base { profile: base, names }));
        Ok(())
    }

    pub fn base(&self) -> Option<&Profile> {
        self.base.as_ref().map(|base| &base.profile)
    }
}
