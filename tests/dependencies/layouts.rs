//! The less usual ways in which dependencies are listed and laid out.

use crate::Machine;

#[test]
fn installed_folders_are_no_part_of_the_tree_even_with_no_ignore_rule() {
    let machine = Machine::with(
        "#- app/main.py
import acme
def main(): acme.get()
#- app/env/lib/python3.12/site-packages/acme.py
def get(): pass
#- app/web.js
import { send } from 'post'
function page() { send() }
#- app/node_modules/post/index.js
export function send() {}
",
    );
    assert_eq!(machine.graph().files().len(), 2);
    assert_eq!(
        machine.callees("main"),
        ["acme.get at app/env/lib/python3.12/site-packages/acme.py:1"]
    );
    assert_eq!(machine.callees("page"), ["post.send at app/node_modules/post/index.js:1"]);
}

#[test]
fn a_go_workspace_comes_before_the_module_cache() {
    let machine = Machine::with(
        "#- GOPATH=gopath
#- go.work
use (
    ./app
    ./lib
)
#- app/go.mod
module app
require example.com/lib v1.0.0
#- app/main.go
package main
import ( \"example.com/lib\"; _ \"example.com/lib/other\" )
func main() { lib.Run() }
#- lib/go.mod
module example.com/lib
#- lib/lib.go
package lib
func Run() {}
#- lib/other/only_windows.go
package other
#- gopath/pkg/mod/example.com/lib@v1.0.0/lib.go
package lib
func Run() {}
",
    );
    assert_eq!(machine.callees("main"), ["example.com/lib.Run at lib/lib.go:2"]);
    assert_eq!(machine.dependencies(), ["example.com/lib"]);
    assert_eq!(crate::function(&machine.graph(), "Run").package(), "example.com");
}

#[test]
fn cargo_follows_a_patch_and_a_library_name_without_hyphens() {
    let machine = Machine::with(
        r#"#- app/Cargo.toml
[package]
name = "app"
[dependencies]
md-5 = "1"
[patch.crates-io]
md-5 = { path = "../fork" }
#- app/src/main.rs
fn main() { md5::Sum::<u8>::new(); }
#- fork/Cargo.toml
[package]
name = "md-5"
version = "1.0.0"
[lib]
name = "md5"
#- fork/src/lib.rs
pub struct Sum<T>(T);
const impl<T> Sum<T> { pub fn new() {} }
"#,
    );
    assert_eq!(machine.callees("main"), ["md5::Sum::new at fork/src/lib.rs:2"]);
}

#[test]
fn a_package_whose_types_lie_elsewhere_has_its_own_version_and_code() {
    let machine = Machine::with(
        r#"#- app/package.json
{"dependencies": {"post": "^1", "half": "^2"}}
#- app/main.ts
import { send } from 'post'; import { rest } from 'half'
function main() { send() }
#- app/node_modules/post/package.json
{"version": "1.0.0", "main": "lib/post.js"}
#- app/node_modules/post/lib/post.js
function stamp() {}
export function send() { stamp() }
#- app/node_modules/@types/post/package.json
{"version": "9.9.9"}
#- app/node_modules/@types/post/index.d.ts
export function send(): void
#- app/node_modules/half/package.json
{"main": "gone.js"}
"#,
    );
    assert_eq!(machine.dependencies(), ["half ^2: npm install", "post 1.0.0"]);
    assert_eq!(
        machine.callees_inside("send"),
        ["post.stamp at app/node_modules/post/lib/post.js:1"]
    );
}

#[test]
fn a_distribution_is_known_by_its_files() {
    let site = "app/.venv/lib/python3.12/site-packages";
    let machine = Machine::with(&format!(
        "#- app/main.py
import google.protobuf, bs4
google.protobuf.parse()
#- {site}/google/protobuf/__init__.py
#- {site}/google/storage/__init__.py
#- {site}/bs4/__init__.py
#- {site}/google_storage-2.0.dist-info/top_level.txt
google
#- {site}/protobuf-5.0.dist-info/RECORD
google/protobuf/__init__.py,,
#- {site}/beautifulsoup4-4.1.dist-info/RECORD
bs4/__init__.py,,
"
    ));
    assert_eq!(machine.dependencies(), ["beautifulsoup4 4.1", "protobuf 5.0"]);
}

#[test]
fn gradle_takes_keys_and_properties_and_a_package_may_span_jars() {
    let machine = Machine::with(
        "#- app/gradle.properties
extraVersion = 1.0
#- app/build.gradle
implementation group: 'com.acme', name: 'core', version: '1.0'
implementation \"com.acme:extra:$extraVersion\"
implementation 'com.squareup.okhttp3:okhttp:4.0'
#- app/Main.java
import com.acme.*; import okhttp3.Call;
class Main { void main() { Core.run(); Extra.run(); } }
",
    );
    let store = "home/.gradle/caches/modules-2/files-2.1/com.acme";
    for (artifact, class) in [("core", "Core"), ("extra", "Extra")] {
        let text =
            format!("package com.acme; public class {class} {{ public static void run() {{}} }}");
        let jar = format!("{store}/{artifact}/1.0/abc/{artifact}-1.0-sources.jar");
        machine.zip(&jar, &[(&format!("com/acme/{class}.java"), &text)]);
    }
    machine.write(&format!("{store}/extra/2.0/abc/extra-2.0.jar"), "");
    let callees = machine.callees("main");
    assert!(callees[0].ends_with("core-1.0-sources.jar!/com/acme/Core.java:1"), "{callees:?}");
    assert!(callees[1].ends_with("extra-1.0-sources.jar!/com/acme/Extra.java:1"), "{callees:?}");
    let listed = machine.dependencies();
    assert!(
        listed.iter().any(|it| it.starts_with("com.squareup.okhttp3:okhttp 4.0:")),
        "{listed:?}"
    );
}

#[test]
fn a_class_of_the_jdk_has_its_own_overrides_and_the_tree_may_override_those() {
    let machine = Machine::with(
        "#- JAVA_HOME=jdk
#- app/Main.java
import java.util.ArrayList;
class Main { void main(ArrayList<String> list) { list.add(\"a\"); } }
class Logged extends ArrayList<String> { public boolean add(String it) { return true; } }
",
    );
    let list = "package java.util;\npublic class ArrayList<E> { public boolean add(E e) { } }";
    machine.zip("jdk/lib/src.zip", &[("java.base/java/util/ArrayList.java", list)]);
    let own = "java.util.ArrayList.add at jdk/lib/src.zip!/java.base/java/util/ArrayList.java:2";
    assert_eq!(machine.callees("main"), [own]);
    let graph = machine.graph();
    let mut edges =
        graph.all_edges().map(|it| [it.caller, it.callee].map(|it| graph.function(it).qualified()));
    assert!(edges.any(|it| it == ["java.util.ArrayList.add", "Logged.add"]));
}
