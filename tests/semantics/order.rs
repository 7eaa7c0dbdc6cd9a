//! Random programs full of cycles. What a file links to must not depend on what was asked before.

use std::collections::BTreeSet;

use callscope::graph::{Fragment, Graph};
use callscope::lang::frameworks::Frameworks;
use callscope::link::{Extent, link_file};
use callscope::semantics::{Database, SourceId};
use fastrand::Rng;
use rayon::prelude::*;

const MODULES: usize = 6;

/// Modules whose functions, fields, globals and bases are each inferred from some other's.
fn tangle(random: &mut Rng) -> Vec<(String, String)> {
    let module = |own: usize| {
        let [a, b, c, d, e, f, g] = [(); 7].map(|()| random.usize(..MODULES));
        let mut value = || {
            let (one, other) = (random.usize(..MODULES), random.usize(..MODULES));
            let values = [
                format!("f{one}(n)"),
                format!("C{one}()"),
                format!("g{one}"),
                format!("f{one}(n).x"),
                format!("C{one}().m{other}()"),
            ];
            random.choice(values).unwrap()
        };
        let imports: String = (0..MODULES)
            .filter(|&it| it != own)
            .map(|it| format!("from m{it} import *\n"))
            .collect();
        let text = format!(
            "{imports}class C{own}(C{a}):\n def speak(self): ...\n def m{b}(self): return {}\n def set(self):\n  self.x = {}\n  self.x = self.x.m{c}()\n\
             def f{own}(n):\n if n: return {}\n if n: return f{d}(n)\n return {}\ng{own} = {}\n\
             def use{own}(n):\n f{e}(n).speak()\n g{f}.speak()\n C{g}().x.speak()\n",
            value(),
            value(),
            value(),
            value(),
            value()
        );
        (format!("m{own}.py"), text)
    };
    (0..MODULES).map(module).collect()
}

fn database(files: &[(String, String)]) -> Database {
    crate::database(&Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))))
}

fn link(database: &Database, file: usize) -> Fragment {
    link_file(database, SourceId(file as u32), Extent::Calls(&Frameworks::with(&[]))).fragment
}

/// Without ids.
fn edges(fragments: &[Fragment]) -> BTreeSet<String> {
    let graph = Graph::assemble("/tree".into(), Default::default(), fragments.to_vec());
    let name = |id| graph.function(id).qualified();
    let sites = graph.all_edges().flat_map(|edge| edge.sites().map(move |site| (edge, site)));
    let spelled = sites.map(|(edge, site)| {
        let (path, line) = (graph.path(site.location.file), site.location.line);
        format!(
            "{path}:{line} {} {} {:?} {:?}",
            name(edge.caller),
            name(edge.callee),
            site.confidence,
            site.reason
        )
    });
    spelled.collect()
}

#[test]
fn edges_do_not_depend_on_the_order_of_files_on_empty_ones_or_on_threads() {
    let mut bound = 0;
    for seed in 0..25 {
        let mut random = Rng::with_seed(seed);
        let mut files = tangle(&mut random);
        // Each file with nothing evaluated before it.
        let expected =
            edges(&Vec::from_iter((0..MODULES).map(|file| link(&database(&files), file))));
        bound += expected.iter().filter(|it| it.contains(".speak") && it.contains(".use")).count();
        for threads in [1, 2, 5] {
            files.extend(
                (0..random.usize(..60))
                    .map(|it| (format!("empty{threads}_{it}.py"), String::new())),
            );
            random.shuffle(&mut files);
            let database = database(&files);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let link_all =
                || (0..files.len()).into_par_iter().map(|it| link(&database, it)).collect();
            let fragments: Vec<Fragment> = pool.install(link_all);
            assert_eq!(edges(&fragments), expected, "seed {seed}, {threads} threads");
        }
    }
    assert!(bound > 100, "only {bound} calls were bound, so the programs test little");
}

#[test]
fn a_call_does_not_depend_on_the_calls_above_it() {
    for seed in 0..25 {
        let mut files = tangle(&mut Rng::with_seed(seed));
        let mut with_first_line = |first: &str| {
            let imports: String = (0..MODULES).map(|it| format!("from m{it} import *\n")).collect();
            files.truncate(MODULES);
            let text = format!(
                "{imports}def first(n): {first}\ndef last(n): f0(n).speak(); g1.speak(); C2().x.speak()\n"
            );
            files.push(("z.py".to_owned(), text));
            let database = database(&files);
            let fragments = Vec::from_iter((0..=MODULES).rev().map(|it| link(&database, it)));
            Vec::from_iter(edges(&fragments).into_iter().filter(|it| it.contains("z.last")))
        };
        let alone = with_first_line("pass");
        for first in ["f3(n).speak()", "g4.speak()", "C5().x.speak(); f1(n).speak()"] {
            assert_eq!(with_first_line(first), alone, "seed {seed}, after {first}");
        }
    }
}

#[test]
fn a_chain_of_inferred_results_is_followed_to_any_length() {
    let chain: String =
        (0..5000).map(|it| format!("def f{it}(): return f{}()\n", it + 1)).collect();
    let text = format!(
        "def use(): f0().speak()\n{chain}def f5000(): return C()\nclass C:\n def speak(self): ...\n"
    );
    let database = crate::database(&[("a.py", &text)]);
    assert!(edges(&[link(&database, 0)]).contains("a.py:1 a.use a.C.speak Exact ResultType"));
}
