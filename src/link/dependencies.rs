//! What linking does for dependencies: it asks for them, notes what the tree calls their functions,
//! and links a file of one when someone opens it.

use super::fragment::FragmentWriter;
use super::{LinkedFile, Linker};
use crate::facts::{DeclId, DeclKind, SiteKind};
use crate::graph::{Confidence, EdgeKind, Reason};
use crate::semantics::{Call, Database, Link, Program, SourceId, Target, Type};

/// The calls and references of a dependency's file. All their ends are external functions.
pub fn link_opened(database: &Database, source: SourceId) -> LinkedFile {
    let program = Program::new(database);
    let mut linker = Linker::new(&program, source);
    let sites = linker.facts().sites().iter().filter(|it| it.owner != DeclId::FILE);
    sites.for_each(|site| linker.link_site(site));
    linker.links = linker.links.iter().filter_map(|&it| outside_the_tree(&program, it)).collect();
    let mut writer = FragmentWriter::new(&program, source);
    writer.add_links(&mut linker);
    LinkedFile::new(writer.finish(), &program)
}

/// A dependency knows nothing of the tree, so a guess at one of its functions is only a name.
fn outside_the_tree(program: &Program<'_>, link: Link) -> Option<Link> {
    let Target::Declared(caller) = link.caller else { return None };
    let link = Link { caller: Target::Outside(caller), ..link };
    let name = match link.callee {
        _ if link.kind == EdgeKind::Dispatch => return None,
        Target::Outside(_) | Target::External(_) => return Some(link),
        Target::Unresolved(name) => name,
        Target::Declared(it) if program.decl(it).kind == DeclKind::Function => {
            program.decl(it).name
        }
        _ => return None,
    };
    let (confidence, reason) = (Confidence::Likely, Reason::Outside);
    Some(Link { callee: Target::External(name), confidence, reason, ..link })
}

/// Follows the imports of a file, and nothing else. Returns whether one waits for a unit. It is far
/// quicker than linking, and finds the units that linking would ask for first.
pub fn imports_are_pending(database: &Database, source: SourceId) -> bool {
    let program = Program::new(database);
    let mut linker = Linker::new(&program, source);
    linker.follow_imports();
    program.rules(source).prefetch(&mut linker.evaluator, source);
    for (id, _) in linker.facts().decls().filter(|(_, decl)| decl.kind == DeclKind::Import) {
        linker.evaluator.declared(source.symbol(id));
    }
    program.is_pending()
}

impl Linker<'_> {
    /// People know `requests.api.get` as `requests.get`. So a dependency's function gets the name that
    /// it would have without its source as an alias.
    pub(super) fn note_imported_names(&mut self) {
        let (program, source) = (self.program, self.source);
        if !program.has_units() {
            return;
        }
        for site in self.facts().sites().iter().filter(|it| it.kind == SiteKind::Call) {
            let call = Call { source, expr: site.expr };
            let resolved = self.evaluator.resolve(call);
            let [callee] = &resolved.callees[..] else { continue };
            let function = callee.selection.functions.first().map(|it| it.symbol);
            let symbol = function.or_else(|| callee.written.clone().instance().symbol());
            if let Some(symbol) = symbol.filter(|&it| program.is_in_dependency(it))
                && let [alone] = &self.tree_evaluator.resolve(call).callees[..]
                && let Type::External(imported, _) = alone.runs
                && let qualified = program.qualified(symbol)
                && qualified != imported.as_str()
            {
                self.imported_names.entry(qualified).or_default().insert(imported.to_string());
            }
        }
    }

    /// Asks for every import, used or not, so that the report lists all that the file needs.
    pub(super) fn follow_imports(&mut self) {
        let (program, source) = (self.program, self.source);
        for &path in
            program.source(source).summary.imports.iter().filter(|_| program.has_installation())
        {
            program.rules(source).import(&mut self.evaluator, source, path);
        }
    }
}
