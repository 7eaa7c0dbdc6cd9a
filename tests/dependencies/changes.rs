//! The cache and a live workspace give what a fresh index does, whatever is edited or installed.

use std::fs;
use std::sync::Mutex;

use callscope::workspace::{self, Lifetime, Observer, Options, Scope, Workspace};
use fastrand::Rng;

use crate::{Machine, function, json};

fn cached(machine: &Machine) -> Options {
    Options { cache_folder: Some(machine.root.join("cache")), ..machine.options() }
}

#[test]
fn random_edits_and_installs_give_the_fresh_answer() {
    let site = "app/.venv/lib/python3.12/site-packages";
    for seed in 0..4 {
        let (machine, mut random) =
            (Machine::with("#- app/main.py\ndef main(): ..."), Rng::with_seed(seed));
        let mut live = Workspace::new(machine.options(), Lifetime::Long);
        let observer = Observer::of_progress(&|_| {});
        let mut graph = live.first_graph(&observer).unwrap();
        for step in 0..30 {
            let [a, b, c] = [(); 3].map(|()| random.u8(..4));
            match random.u8(..5) {
                0 => _ = fs::remove_file(machine.root.join(format!("{site}/p{a}.py"))),
                1 | 2 => machine.write(
                    &format!("{site}/p{a}.py"),
                    format!("import p{b}\n{}class T:\n    def next(self) -> p{b}.T: ...\n", "\n".repeat(step)),
                ),
                _ => machine.write(
                    &format!("app/f{a}.py"),
                    format!("import p{b}, f{c}\ndef make(): return p{b}.T()\ndef run(): f{c}.make().next().next()\n"),
                ),
            }
            let fresh = json(&machine.graph());
            assert_eq!(json(&workspace::build(&cached(&machine), &|_| {}).unwrap()), fresh);
            graph = live.refresh(&Scope::Everything, &observer).unwrap().unwrap_or(graph);
            assert_eq!(json(&graph), fresh);
        }
    }
}

const PACKAGE: &str = "#- app/main.js
import { paint } from 'ink'; export function main() { paint(); }
#- app/.hidden/main.js
import { paint } from 'ink'; export function main() { paint(); }
#- app/.hidden/node_modules/ink/index.js
export function paint() {}
#- node_modules/ink/index.js
export function paint() {}
";

#[test]
fn two_projects_share_the_facts_of_one_package() {
    let machine = Machine::with(PACKAGE);
    let stored = || {
        let packages = fs::read_dir(machine.root.join("cache/dependencies")).unwrap();
        Vec::from_iter(
            packages
                .flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap())
                .map(|it| it.unwrap().path()),
        )
    };
    workspace::build(&cached(&machine), &|_| {}).unwrap();
    let first = stored();
    let other = Options {
        path: machine.root.join("app/.hidden"),
        excludes: vec!["node_modules".into()],
        ..cached(&machine)
    };
    let graph = workspace::build(&other, &|_| {}).unwrap();
    assert_eq!((first.len(), stored()), (1, first.clone()));
    assert_eq!(
        machine.callees_in(&graph, "main"),
        ["ink.paint at app/.hidden/node_modules/ink/index.js:1"]
    );

    fs::write(&first[0], "damaged").unwrap();
    machine.write("app/more.js", "import { paint } from 'ink'; paint();");
    assert_eq!(
        json(&workspace::build(&cached(&machine), &|_| {}).unwrap()),
        json(&machine.graph())
    );
}

#[test]
fn the_trees_own_graph_comes_before_dependencies_are_read() {
    let (machine, early) = (Machine::with(PACKAGE), Mutex::new(Vec::new()));
    let on_partial = |graph| early.lock().unwrap().push(graph);
    let observer = Observer { on_partial: Some(&on_partial), ..Observer::of_progress(&|_| {}) };
    let graph = Workspace::new(machine.options(), Lifetime::Long).first_graph(&observer).unwrap();
    assert_eq!(machine.callees_in(early.lock().unwrap().last().unwrap(), "main"), ["ink.paint"]);
    assert!(function(&graph, "paint").definition().is_some());
}

#[test]
fn a_file_in_an_archive_is_copied_to_the_cache_for_an_editor() {
    let machine = Machine::with("#- app/A.java\nclass A {}");
    machine.zip("lib/src.zip", &[("java/x/B.java", "class B {}")]);
    let entry = machine.root.join("lib/src.zip!/java/x/B.java");
    let copy = workspace::plain_file(entry.clone(), &cached(&machine)).unwrap();
    assert!(copy.starts_with(machine.root.join("cache")) && copy.ends_with("B.java"));
    assert_eq!(fs::read_to_string(copy).unwrap(), "class B {}");
    assert!(workspace::plain_file(entry, &machine.options()).is_err());
}
