//! Which types satisfy which interfaces, by their method sets.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use crate::facts::{DeclKind, Flags, Name};
use crate::graph::Reason;
use crate::semantics::{
    CycleRank, Evaluator, Link, Memo, Program, Read, SourceId, Subject, Symbol, Type,
};

struct Method {
    name: Name,
    symbol: Symbol,
    parameter_count: usize,
    /// Stands for its parameter and result types, unless they involve type parameters.
    signature: Option<u64>,
}

/// The methods of every concrete type that has some.
#[derive(Default)]
struct MethodSets {
    sets: Vec<(Symbol, Vec<Method>)>,
    /// The sets that have a method of each name.
    having: FxHashMap<Name, Vec<usize>>,
}

impl MethodSets {
    fn new(evaluator: &mut Evaluator<'_>) -> MethodSets {
        let (program, mut all) = (evaluator.program, MethodSets::default());
        program.depend_on(Read::Everything);
        let sources = program.source_ids().filter(|&it| program.source(it).language == "go");
        for ty in sources.flat_map(|source| types_in(program, source, false)) {
            let set = method_set(evaluator, ty);
            for method in &set {
                let having = all.having.entry(method.name).or_default();
                if having.last() != Some(&all.sets.len()) {
                    having.push(all.sets.len());
                }
            }
            all.sets.push((ty, set));
        }
        all
    }
}

/// Links the interfaces in `source` to the types that satisfy them, and each method to theirs.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    static METHOD_SETS: Memo<Arc<MethodSets>> = Memo::new(CycleRank::Aggregate);
    let program = evaluator.program;
    for interface in types_in(program, source, true) {
        let required = method_set(evaluator, interface);
        // An embedded interface links its own methods.
        let own = || required.iter().filter(|it| program.parent(it.symbol) == interface);
        if required.is_empty() {
            continue;
        }
        let all =
            evaluator.memoized(&METHOD_SETS, Subject::Program, |it| Arc::new(MethodSets::new(it)));
        let all = all.unwrap_or_default();
        let having = |method: &Method| all.having.get(&method.name).map_or(&[][..], Vec::as_slice);
        let fewest = required.iter().map(having).min_by_key(|sets| sets.len()).unwrap_or_default();
        for (ty, set) in fewest.iter().map(|&index| &all.sets[index]) {
            if !required.iter().all(|wanted| set.iter().any(|it| it.implements(wanted))) {
                continue;
            }
            links.push(program.dispatch(interface, *ty, Reason::Satisfies));
            for wanted in own() {
                let found = set.iter().filter(|it| it.implements(wanted)).map(|it| it.symbol);
                let concrete = found
                    .filter(|&it| program.decl(program.parent(it)).kind == DeclKind::Extension);
                links.extend(
                    concrete.map(|it| program.dispatch(wanted.symbol, it, Reason::Implements)),
                );
            }
        }
    }
}

impl Method {
    fn implements(&self, wanted: &Method) -> bool {
        self.name == wanted.name
            && self.parameter_count == wanted.parameter_count
            && self.signature.zip(wanted.signature).is_none_or(|(own, wanted)| own == wanted)
    }
}

fn types_in(program: &Program<'_>, source: SourceId, interfaces: bool) -> Vec<Symbol> {
    let decls = program.facts(source).decls();
    let types =
        decls.filter(|(_, it)| it.kind == DeclKind::Type && it.is(Flags::INTERFACE) == interfaces);
    types.map(|(id, _)| source.symbol(id)).collect()
}

/// The methods of `ty`, promoted ones included, each with its variants.
fn method_set(evaluator: &mut Evaluator<'_>, ty: Symbol) -> Vec<Method> {
    let program = evaluator.program;
    let own_type = evaluator.own_type(ty);
    let mut methods: Vec<Method> = Vec::new();
    for ancestor in evaluator.ancestors(&own_type).iter() {
        let (Some(declared), Some(head)) = (ancestor.symbol(), program.head(ancestor)) else {
            continue;
        };
        let scopes = std::iter::once(declared).chain(program.extensions(head).iter().copied());
        let nearer = methods.len();
        for symbol in scopes.flat_map(|scope| program.children(scope)) {
            let decl = program.decl(symbol);
            if decl.kind == DeclKind::Function
                && methods[..nearer].iter().all(|it| it.name != decl.name)
            {
                let mut hasher = FxHasher::default();
                // An unexported name is another name in every package.
                decl.is(Flags::PRIVATE).then(|| program.module_around(symbol)).hash(&mut hasher);
                let signature = evaluator.written_type(symbol.source, decl.ty);
                let signature =
                    hash_type(program, &signature, &mut hasher).map(|()| hasher.finish());
                let parameter_count = evaluator.parameters(symbol).len();
                methods.push(Method { name: decl.name, symbol, parameter_count, signature });
            }
        }
    }
    methods
}

fn hash_type(program: &Program<'_>, ty: &Type, hasher: &mut FxHasher) -> Option<()> {
    std::mem::discriminant(ty).hash(hasher);
    // Each mention of an anonymous struct or interface is a declaration of its own.
    if ty.symbol().is_none_or(|symbol| !program.decl(symbol).name.is_empty()) {
        program.head(ty).hash(hasher);
    }
    let mut all = |types: &[Type]| types.iter().try_for_each(|it| hash_type(program, it, hasher));
    match ty {
        Type::Parameter(_) => None,
        Type::Named(_, parts) | Type::External(_, parts) | Type::Tuple(parts) => all(parts),
        Type::Pointer(inner) | Type::Array(inner) => all(std::slice::from_ref(inner)),
        Type::Function(signature) => {
            all(&signature.parameters).and(all(std::slice::from_ref(&signature.result)))
        }
        _ => Some(()),
    }
}
