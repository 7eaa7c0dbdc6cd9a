//! Functions that bear one name in one place, and so are overloads or variants of each other.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::assemble::Listing;
use super::condition::Standing;
use super::{Head, ModuleId, Program, SourceId, Symbol};
use crate::facts::Flags;
use crate::graph::FunctionId;

#[derive(Default)]
pub(super) struct Namesakes {
    /// Those that their parameters must tell apart.
    pub(super) overloads: FxHashSet<Symbol>,
    /// Each is the definitions of one function, in the order of the listings.
    pub(super) variants: Vec<Vec<(Symbol, Standing)>>,
}

impl Namesakes {
    pub(super) fn among(program: &Program<'_>, listings: &[&Listing]) -> Namesakes {
        // The hash comes first so that few comparisons reach the text.
        let key = |listing: &'_ Listing| {
            let family = program.source(listing.symbol.source).family;
            (FxBuildHasher.hash_one(&listing.qualified), family, home(program, listing.symbol))
        };
        let mut keyed: Vec<_> =
            listings.par_iter().map(|&it| ((key(it), &it.qualified), it)).collect();
        keyed.par_sort_unstable_by_key(|&(key, listing)| (key, listing.symbol));
        let mut namesakes = Namesakes::default();
        for group in keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            namesakes.add(program, group.iter().map(|&(_, listing)| listing).collect());
        }
        namesakes
    }

    fn add(&mut self, program: &Program<'_>, mut group: Vec<&Listing>) {
        let label = |listing: &Listing| program.decl(listing.symbol).label;
        if group.iter().any(|listing| label(listing) != label(group[0])) {
            self.overloads.extend(group.iter().map(|listing| listing.symbol));
        }
        // A declaration and its body in another language are two functions.
        let identity =
            |it: &Listing| (program.source(it.symbol.source).language, label(it).as_str());
        group.sort_by_key(|listing| identity(listing));
        for variants in group.chunk_by(|a, b| identity(a) == identity(b)) {
            let guard = |listing: &Listing| program.guard(listing.symbol);
            if variants.iter().any(|listing| guard(listing) != guard(variants[0])) {
                self.variants.push(variants.iter().map(|it| (it.symbol, it.standing)).collect());
            }
        }
    }
}

/// First the variant that suits the target best. One that few of the uses reach belongs to some
/// other program in the tree, such as a tool with its own copy, and does not stand for the rest.
pub(super) fn rank(mut variants: Vec<(FunctionId, Standing)>, uses: &[u32]) -> Vec<FunctionId> {
    let possible = variants.iter().filter(|(_, standing)| *standing != Standing::Excluded);
    let most_uses = possible.map(|(id, _)| uses[id.index()]).max().unwrap_or(0);
    variants.sort_by_key(|&(id, standing)| {
        (standing == Standing::Excluded, uses[id.index()] < most_uses / 2, standing)
    });
    variants.into_iter().map(|(id, _)| id).collect()
}

/// Where a name is unique.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    File(SourceId),
    Module(ModuleId),
}

fn home(program: &Program<'_>, function: Symbol) -> Home {
    let is_apart = |scope| program.decl(scope).is(Flags::FILE_LOCAL | Flags::STARTS_PROGRAM);
    if program.outwards(function).any(is_apart) {
        return Home::File(function.source);
    }
    let owner = match program.extended(program.parent(function)) {
        Some(Head::Declared(ty)) => ty,
        Some(Head::Module(module)) => return Home::Module(module),
        _ => function,
    };
    Home::Module(program.module_around(owner))
}
