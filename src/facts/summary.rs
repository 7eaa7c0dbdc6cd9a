//! The little that is needed of every file in order to link any one. The rest of a file's facts is
//! loaded only when a lookup leads there.

use serde::{Deserialize, Serialize};

use super::{Code, Decl, DeclId, DeclKind, Expr, FileFacts, Name, Vocabulary};

#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    pub outline: Outline,
    /// The paths that it imports.
    pub imports: Vec<Name>,
    /// One entry for each name that it declares, in order.
    pub names: Vec<DeclaredName>,
    pub has_extensions: bool,
}

/// All that decides which modules a file opens and which files it can see. It holds no lines and no
/// expressions, so most edits leave it equal.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub file: Decl,
    /// Its module declarations.
    pub modules: Vec<(DeclId, Decl)>,
    /// For the modules that lie in a function or a type, in order: the way there.
    enclosures: Vec<(DeclId, Enclosure)>,
    notes: Vec<(Code, Name)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Enclosure {
    /// The nearest module around, or the file.
    pub module: DeclId,
    /// The declarations between, from the outermost.
    pub names: Vec<Name>,
}

impl Enclosure {
    fn of(facts: &FileFacts, decl: &Decl) -> Option<Enclosure> {
        let (mut scope, mut names) = (decl.parent, Vec::new());
        let is_enclosed = !facts.decl(scope).kind.opens_module();
        while !facts.decl(scope).kind.opens_module() {
            names.push(facts.decl(scope).name);
            scope = facts.decl(scope).parent;
        }
        names.reverse();
        is_enclosed.then_some(Enclosure { module: scope, names })
    }
}

/// The hash of a name. Its lowest bit says that the name is a member of a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeclaredName(#[serde(with = "postcard::fixint::le")] pub u32);

impl DeclaredName {
    pub fn new(name: Name, is_module_member: bool) -> DeclaredName {
        DeclaredName(name.stable_hash(0) as u32 & !1 | u32::from(is_module_member))
    }

    /// Whether a file with this entry may have the declaration that `wanted` asks for.
    pub fn satisfies(self, wanted: DeclaredName) -> bool {
        self == wanted || self.0 == wanted.0 | 1
    }
}

impl Summary {
    pub fn of(facts: &FileFacts) -> Summary {
        let named = facts.decls().skip(1).filter(|(_, decl)| decl.is_named());
        let mut names: Vec<DeclaredName> = named
            .map(|(id, decl)| DeclaredName::new(decl.name, facts.is_module_member(id)))
            .collect();
        names.sort_unstable();
        // Of two entries for one name, the member's comes second and satisfies both.
        names.dedup_by(|next, kept| next.satisfies(*kept).then(|| *kept = *next).is_some());
        names.shrink_to_fit();

        let imports = facts.expressions.exprs.iter().filter_map(|expr| match *expr {
            Expr::Import(path) => Some(path),
            _ => None,
        });
        let modules = || facts.decls().filter(|(_, decl)| decl.kind == DeclKind::Module);
        let enclosures = modules().filter_map(|(id, decl)| Some((id, Enclosure::of(facts, decl)?)));
        Summary {
            outline: Outline {
                file: facts.decl(DeclId::FILE).header(),
                modules: modules().map(|(id, decl)| (id, decl.header())).collect(),
                enclosures: enclosures.collect(),
                notes: facts.notes.clone(),
            },
            imports: imports.collect(),
            names,
            has_extensions: facts.decls().any(|(_, decl)| decl.kind == DeclKind::Extension),
        }
    }
}

impl Outline {
    pub fn enclosure(&self, module: DeclId) -> Option<&Enclosure> {
        let place = self.enclosures.binary_search_by_key(&module, |it| it.0).ok()?;
        Some(&self.enclosures[place].1)
    }

    /// The values noted under `key`.
    pub fn noted(&self, key: impl Vocabulary) -> impl Iterator<Item = Name> {
        self.notes.iter().filter(move |note| note.0.is(key)).map(|note| note.1)
    }
}
