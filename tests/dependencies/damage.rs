//! A dependency that is broken or hostile costs only its own detail.

use crate::Machine;

const APP: &str = r#"#- app/main.js
import { good } from "good";
import { bad } from "bad";
export function main() { good(); bad(); }
#- node_modules/good/index.js
export function good() {}
#- secret.txt
export function bad() {}
#- secret.js
export function bad() {}
"#;

#[track_caller]
fn assert_only_bad_is_lost(machine: &Machine) {
    assert_eq!(machine.callees("main"), ["good.good at node_modules/good/index.js:1", "bad.bad"]);
}

#[test]
fn a_half_installed_package_is_only_a_name() {
    for manifest in ["{", "[]", r#"{"main": "absent.js"}"#, r#"{"main": 1, "exports": 2}"#] {
        assert_only_bad_is_lost(&Machine::with(&format!(
            "{APP}#- node_modules/bad/package.json\n{manifest}"
        )));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    for (bytes, cause) in
        [(vec![0; 100], "binary"), (vec![b' '; 9 << 20], "over the limit of 8 MB")]
    {
        let machine = Machine::with(APP);
        machine.write("node_modules/bad/index.js", bytes);
        assert_only_bad_is_lost(&machine);
        let [skipped] = &machine.graph().report().skipped.clone()[..] else {
            panic!("one is skipped")
        };
        assert!(
            skipped.path.ends_with("bad/index.js") && skipped.cause.contains(cause),
            "{skipped:?}"
        );
    }
}

#[test]
fn a_manifest_leads_to_no_file_outside_its_package() {
    for field in ["main", "types"] {
        for file in ["secret.txt", "secret.js"] {
            let manifest = format!(r#"{{"{field}": "../../{file}"}}"#);
            assert_only_bad_is_lost(&Machine::with(&format!(
                "{APP}#- node_modules/bad/package.json\n{manifest}"
            )));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_leads_to_no_file_that_is_no_source() {
    let machine = Machine::with(&format!(
        "{APP}#- node_modules/bad/package.json\n{{}}\n#- app/a.py\nimport bad\ndef run(): bad.bad()\n\
         #- secret\ndef bad(): ...\n#- app/.venv/lib/python3.12/site-packages/other.py\n"
    ));
    let link = |target, path| {
        std::os::unix::fs::symlink(machine.root.join(target), machine.root.join(path)).unwrap()
    };
    link("secret.txt", "node_modules/bad/index.js");
    link("secret", "app/.venv/lib/python3.12/site-packages/bad.py");
    assert_only_bad_is_lost(&machine);
    assert_eq!(machine.callees("run"), ["bad.bad"]);
    assert!(machine.graph().report().skipped[0].cause.contains("no source"));
}

#[test]
fn packages_that_import_each_other_or_themselves_end() {
    let machine = Machine::with(&format!(
        "{APP}#- node_modules/bad/index.js\nexport * from 'worse';\n\
         #- node_modules/worse/index.js\nexport * from 'bad'; export * from './index.js';"
    ));
    assert_only_bad_is_lost(&machine);
}

#[test]
fn a_damaged_or_overfull_archive_costs_only_its_classes() {
    let machine = Machine::with(
        "#- JAVA_HOME=jdk\n#- app/A.java\nimport java.x.*;\nclass A { void run() { Big.a(); Small.b(); } }",
    );
    machine.write("jdk/lib/src.zip", "PK\x03\x04 and no more");
    assert_eq!(machine.callees("run"), ["Big.a", "Small.b"]);
    let advice = &machine.dependencies()[0];
    assert!(
        advice.starts_with("jdk: install a JDK with its src.zip, or set JAVA_HOME"),
        "{advice}"
    );
    assert!(advice.contains("jdk/lib/src.zip: invalid Zip archive"), "{advice}");

    let class = |name, method| {
        format!("package java.x; public class {name} {{ public static void {method}() {{}} }}")
    };
    let big = class("Big", "a") + &" ".repeat(9 << 20);
    machine.zip(
        "jdk/lib/src.zip",
        &[("java/x/Big.java", &big), ("java/x/Small.java", &class("Small", "b"))],
    );
    assert_eq!(
        machine.callees("run"),
        ["Big.a", "java.x.Small.b at jdk/lib/src.zip!/java/x/Small.java:1"]
    );
    assert!(machine.graph().report().skipped[0].cause.contains("over the limit"));
}

#[test]
fn taking_out_bodies_keeps_every_line_of_any_text() {
    const PIECES: [&str; 30] = [
        "{", "}", "(", ")", "[", "]", "\"", "'", "`", "\"\"\"", "r#\"", "//", "/*", "*/", "#",
        "\\", "\n", "\r\n", ";", " ", "    ", "é", "日", "fn a", "def a():", "class A", "struct",
        "= &", "return 1", "#[a]",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text =
            String::from_iter((0..random.usize(..30)).map(|_| random.choice(PIECES).unwrap()))
                + "\n";
        for (family, name) in callscope::lang::FAMILIES
            .iter()
            .zip(["a.go", "a.rs", "a.h", "A.java", "a.py", "a.d.ts"])
        {
            let support = &family.dependencies;
            let short = support.without_internals.unwrap_or(support.without_bodies)(name, &text);
            assert_eq!(
                short.matches('\n').count(),
                text.matches('\n').count(),
                "{name}: {text:?} gave {short:?}"
            );
        }
    }
}
