//! Python.

use super::Family;
use crate::resolve::{Customs, Rules};

pub static FAMILY: Family =
    Family { languages: &[], manifests: &[], library: &[], rules: |_| Box::new(Plain) };

struct Plain;

impl Rules for Plain {
    fn customs(&self) -> &Customs {
        &Customs::PLAIN
    }
}
