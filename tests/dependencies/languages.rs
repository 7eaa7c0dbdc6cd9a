//! Each language's places, and a type that comes back from each.

use crate::{Machine, function};

#[test]
fn go_reads_its_root_the_required_version_and_gopath() {
    let machine = Machine::with(
        r#"#- GOROOT=go
#- GOPATH=gopath
#- app/go.mod
module app
require (
    example.com/Box v1.2.0
    example.com/old v1.0.0
    example.com/gone v0.1.0
)
replace example.com/old => example.com/fork v1.5.0
#- app/main.go
package main
import ( "os"; "example.com/Box"; "example.com/old"; "example.com/loose/v2"; "example.com/gone" )
type Cat struct{}
func (Cat) Purr() {}
func main() {
    os.Open("a").Close()
    crate.Of(Cat{}).Get().Purr()
    old.Run()
    loose.Run()
    gone.Run()
    _ = os.Mode(1)
}
#- go/VERSION
go1.26.3
#- go/src/os/file.go
package os
type Mode int
type File struct{}
func Open(name string) *File { s := "}"; /* } */ return open('}', `}`) }
func (f *File) Close() {}
#- go/src/os/open_linux.go
package os
func open(a rune, b string) *File { return nil }
#- go/src/os/open_windows.go
package os
func open(a rune, b string) *File { return nil }
#- gopath/pkg/mod/example.com/!box@v1.1.0/box.go
package crate
func Of() {}
#- gopath/pkg/mod/example.com/!box@v1.2.0/box.go
package crate
type Box[T any] struct{ held T }
func Of[T any](held T) Box[T] { return Box[T]{held} }
func (b Box[T]) Get() T { return b.held }
#- gopath/pkg/mod/example.com/fork@v1.5.0/a.go
package old
func Run() {}
#- gopath/src/example.com/loose/a.go
package loose
func Run() {}
"#,
    );
    let expected = [
        "os.Open at go/src/os/file.go:4",
        "os.File.Close at go/src/os/file.go:5",
        "example.com/Box.Of at gopath/pkg/mod/example.com/!box@v1.2.0/box.go:3",
        "example.com/Box.Box.Get at gopath/pkg/mod/example.com/!box@v1.2.0/box.go:4",
        "app.Cat.Purr",
        "example.com/old.Run at gopath/pkg/mod/example.com/fork@v1.5.0/a.go:2",
        "example.com/loose/v2.Run at gopath/src/example.com/loose/a.go:2",
        "example.com/gone.Run",
    ];
    assert_eq!(machine.callees("main"), expected);
    assert_eq!(machine.callees_inside("Open"), ["os.open at go/src/os/open_linux.go:2"]);
    let listed = machine.dependencies();
    assert!(listed.contains(&"example.com/gone v0.1.0: go mod download".into()), "{listed:?}");
    assert!(listed.contains(&"go 1.26.3".into()), "{listed:?}");
}

const RUST: &str = r##"#- CARGO_HOME=cargo
#- app/Cargo.toml
[package]
name = "app"
edition = "2021"
[dependencies]
crate-box = { package = "boxes", version = "1" }
tool = { git = "https://example.com/a/tools" }
gone = "3"
#- app/Cargo.lock
[[package]]
name = "boxes"
version = "1.2.0"
source = "registry+https://example.com/index"
[[package]]
name = "tool"
version = "0.1.0"
source = "git+https://example.com/a/tools#abcdef0123"
[[package]]
name = "gone"
version = "3.0.1"
#- app/src/main.rs
struct Cat { inner: Kitten }
struct Kitten;
impl Kitten { fn purr(&self) {} }
fn main() {
    crate_box::Boxed::of(Cat { inner: Kitten }).inner.purr();
    tool::run();
    gone::run();
}
fn paths(path: &std::path::Path, cat: Option<Kitten>) {
    path.parent().unwrap().exists();
    cat.or_panic().purr();
}
#- cargo/registry/src/index/boxes-1.3.0/Cargo.toml
package = { name = "boxes", version = "1.3.0" }
#- cargo/registry/src/index/boxes-1.3.0/src/lib.rs
#- cargo/registry/src/index/boxes-1.2.0/Cargo.toml
package = { name = "boxes", version = "1.2.0" }
#- cargo/registry/src/index/boxes-1.2.0/src/lib.rs
mod boxed;
pub use boxed::Boxed;
pub(crate) fn check(a: &str, b: char) {}
#- cargo/registry/src/index/boxes-1.2.0/src/boxed.rs
pub struct Boxed<T> { inner: u8, held: T }
impl<T> Boxed<T> {
    #[inline]
    pub fn of<'a>(held: T) -> Self { check(r#"}"#, '}'); /* /* } */ } */ todo() }
}
impl<T> std::ops::Deref for Boxed<T> { type Target = T; }
use crate::check;
#- cargo/git/checkouts/tools-1234/abcdef0/crates/tool/Cargo.toml
package = { name = "tool", version = "0.1.0" }
#- cargo/git/checkouts/tools-1234/abcdef0/crates/tool/src/lib.rs
pub fn run() {}
"##;

#[test]
fn rust_reads_the_locked_release_and_git_checkouts() {
    let machine = Machine::with(RUST);
    // The private field `inner` of `Boxed` does not hide that of what it points to.
    let expected = [
        "boxes::boxed::Boxed::of at cargo/registry/src/index/boxes-1.2.0/src/boxed.rs:4",
        "app::Kitten::purr",
        "tool::run at cargo/git/checkouts/tools-1234/abcdef0/crates/tool/src/lib.rs:1",
        "gone::run",
    ];
    assert_eq!(machine.callees("main"), expected);
    assert_eq!(
        machine.callees_inside("of")[0],
        "boxes::check at cargo/registry/src/index/boxes-1.2.0/src/lib.rs:3"
    );
    let expected = [
        "boxes 1.2.0",
        "gone 3.0.1: cargo fetch",
        "std: rustup component add rust-src",
        "tool 0.1.0",
    ];
    assert_eq!(machine.dependencies(), expected);
}

#[test]
fn rusts_own_source_fills_the_gaps_of_the_built_in_library() {
    let library = "home/.rustup/toolchains/stable-x/lib/rustlib/src/rust/library";
    let machine = Machine::with(&format!(
        "{RUST}#- home/.rustup/settings.toml
default_toolchain = 'stable-x'
#- {library}/core/src/lib.rs
pub mod option;
#- {library}/core/src/option.rs
pub enum Option<T> {{ None, Some(T) }}
impl<T> Option<T> {{
    pub const fn unwrap(self) -> T {{}}
    pub const fn or_panic(self) -> T where T: [const] Destruct {{}}
}}
#- {library}/std/src/lib.rs
pub use core::option;
pub mod path;
#- {library}/std/src/path.rs
pub struct Path;
impl Path {{
    pub fn parent(&self) -> crate::option::Option<&Path> {{}}
    pub fn exists(&self) -> bool {{}}
}}
"
    ));
    let expected = [
        format!("std::path::Path::parent at {library}/std/src/path.rs:3"),
        format!("std::option::Option::unwrap at {library}/core/src/option.rs:3"),
        format!("std::path::Path::exists at {library}/std/src/path.rs:4"),
        format!("std::option::Option::or_panic at {library}/core/src/option.rs:4"),
        "app::Kitten::purr".to_owned(),
    ];
    assert_eq!(machine.callees("paths"), expected);
}

const SITE: &str = "app/.venv/lib/python3.12/site-packages";

fn python() -> Machine {
    let machine = Machine::with(&format!(
        r#"#- app/requirements.txt
#- app/main.py
import gone, math, shutil
import web.extra
from web import App
from typed import make
app = App()
class Cat:
    def purr(self): ...
class Dog:
    def purr(self): ...
def main():
    app.store.fetch(Cat).purr()
    web.extra.run()
    make().spin()
    shutil.copy()
    math.sin(1)
    gone.run()
#- python/lib/python3.12/os.py
#- python/lib/python3.12/shutil.py
def copy(): ...
#- {SITE}/Web_Kit-1.4.dist-info/top_level.txt
web
#- {SITE}/web/__init__.py
from .core import App as App
#- {SITE}/web/extra.py
def run():
    """A docstring
def fake(): ...
    """
    help_out()
def help_out(): ...
#- {SITE}/web/core.py
from typing import TypeVar
from . import unused_and_huge
T = TypeVar("T")
class Store:
    def fetch(self, kind: type[T]) -> T:
        return (1,
2)
class App:
    def __init__(self):
        self.store = Store()
#- {SITE}/web/unused_and_huge.py
#- {SITE}/typed/__init__.py
def make(): return build()
def build(): ...
#- {SITE}/typed-stubs/__init__.pyi
class Top:
    def spin(self) -> None: ...
def make() -> Top: ...
"#
    ));
    machine.write("app/.venv/pyvenv.cfg", format!("home = {}/python/bin", machine.root.display()));
    machine
}

#[test]
fn python_reads_its_environment_stubs_and_standard_library() {
    let machine = python();
    let expected = [
        format!("web.core.Store.fetch at {SITE}/web/core.py:5"),
        "main.Cat.purr".to_owned(),
        format!("web.extra.run at {SITE}/web/extra.py:1"),
        format!("typed.make at {SITE}/typed-stubs/__init__.pyi:3"),
        format!("typed.Top.spin at {SITE}/typed-stubs/__init__.pyi:2"),
        "shutil.copy at python/lib/python3.12/shutil.py:1".to_owned(),
        "math.sin".to_owned(),
        "gone.run".to_owned(),
    ];
    assert_eq!(machine.callees("main"), expected);
    assert_eq!(function(&machine.graph(), "run").end_line(), 5);
    assert_eq!(
        machine.callees_inside("make"),
        [format!("typed.build at {SITE}/typed/__init__.py:2")]
    );
    let expected = ["Web-Kit 1.4", "gone: pip install -r requirements.txt", "python 3.12", "typed"];
    assert_eq!(machine.dependencies(), expected);
}

#[test]
fn a_file_that_no_lookup_leads_to_is_not_read() {
    let machine = python();
    machine.write(&format!("{SITE}/web/unused_and_huge.py"), [0; 100]);
    assert_eq!(machine.graph().report().skipped, []);
}

#[test]
fn the_active_environment_comes_before_the_one_beside_the_tree() {
    let mut machine = python();
    machine.write("other/lib/python3.13/site-packages/gone.py", "def run(): ...");
    machine.set("VIRTUAL_ENV", "other");
    assert_eq!(
        machine.callees("main").last().unwrap(),
        "gone.run at other/lib/python3.13/site-packages/gone.py:1"
    );
}

#[test]
fn routes_are_the_same_with_a_frameworks_source() {
    let machine = Machine::with(&format!(
        r#"#- app/main.py
from fastapi import APIRouter, FastAPI
app, items = FastAPI(), APIRouter(prefix="/items")
@items.get("/{{id}}")
def read(): ...
app.include_router(items, prefix="/api")
#- {SITE}/fastapi/__init__.py
from .routing import APIRouter, FastAPI
#- {SITE}/fastapi/routing.py
class APIRouter:
    def get(self, path): ...
class FastAPI:
    def include_router(self, router, prefix): ...
"#
    ));
    let graph = machine.graph();
    assert_eq!(function(&graph, "read").alias(), "GET /api/items/{id}");
    assert_eq!(function(&graph, "include_router").alias(), "fastapi.FastAPI.include_router");
}

#[cfg(unix)]
#[test]
fn typescript_reads_declarations_types_packages_and_pnpms_links() {
    let store = "node_modules/.pnpm/boxes@1/node_modules";
    let machine = Machine::with(&format!(
        r#"#- app/main.ts
import {{ of }} from "boxes";
import web from "web";
import {{ readFileSync }} from "node:fs";
class Cat {{ purr() {{}} }}
export function main() {{
  of(new Cat()).get().purr();
  web.Router().listen();
  readFileSync("a").toString();
}}
#- {store}/boxes/package.json
{{"version": "1.0.0", "exports": {{".": {{"types": "./dist/index.d.ts", "default": "./dist/index.js"}}}}}}
#- {store}/boxes/dist/index.d.ts
import {{ Box }} from "inner";
/** Has a }} in its comment. */
export declare function of<T>(held: T): Box<T>;
#- {store}/boxes/dist/index.js
export function of(held) {{ return wrap(held); }}
function wrap() {{}}
#- {store}/inner/index.d.ts
export interface Box<T> {{ get(): T }}
#- node_modules/web/index.js
#- node_modules/@types/web/index.d.ts
declare function e(): void;
declare namespace e {{
  interface Server {{ listen(): void }}
  function Router(): Server;
}}
export = e;
#- node_modules/@types/node/fs.d.ts
declare module "fs" {{
  export function readFileSync(path: string): Buffer;
  global {{
    interface Buffer {{ toString(): string }}
  }}
}}
declare module "node:fs" {{ export * from "fs"; }}
"#
    ));
    std::os::unix::fs::symlink(
        ".pnpm/boxes@1/node_modules/boxes",
        machine.root.join("node_modules/boxes"),
    )
    .unwrap();
    let expected = [
        format!("boxes/dist.of at {store}/boxes/dist/index.d.ts:3"),
        format!("inner.Box.get at {store}/inner/index.d.ts:1"),
        "main.Cat.purr".to_owned(),
        "web.e.Router at node_modules/@types/web/index.d.ts:4".to_owned(),
        "web.e.Server.listen at node_modules/@types/web/index.d.ts:3".to_owned(),
        "fs.readFileSync at node_modules/@types/node/fs.d.ts:2".to_owned(),
        "Buffer.toString at node_modules/@types/node/fs.d.ts:4".to_owned(),
    ];
    assert_eq!(machine.callees("main"), expected);
    assert_eq!(
        machine.callees_inside("of"),
        [format!("boxes/dist.wrap at {store}/boxes/dist/index.js:2")]
    );
}

const JAVA: &str = "#- JAVA_HOME=jdk
#- app/src/main/java/app/Main.java
package app;
import java.util.*;
import org.boxes.Box;
import org.gone.Gone;
class Main {
    void purr() {}
    void run(List<Main> all) {
        all.toDeque().pop().purr();
        Box.of(this).open().get().purr();
        Gone.run();
    }
}
";

const BOX: (&str, &str) = (
    "org/boxes/Box.java",
    "package org.boxes;
import org.inner.Inner;
public class Box<T> {
    public static <T> Box<T> of(T held) { check(\"}\"); return null; }
    public Inner<T> open() { return null; }
    static void check(String text) {}
}",
);
const INNER: (&str, &str) =
    ("org/inner/Inner.java", "package org.inner; public interface Inner<T> { T get(); }");
const BOXES_POM: &str = "<project><dependencies><dependency>
    <groupId>org.inner</groupId><artifactId>inner</artifactId><version>1</version>
    </dependency></dependencies></project>";

fn with_jdk(machine: Machine) -> Machine {
    let list = "package java.util;\npublic interface List<E> {\n    default Pile<E> toDeque() { return null; }\n}";
    let pile = "package java.util; public class Pile<E> { public E pop() { return null; } }";
    let entries =
        [("java.base/java/util/List.java", list), ("java.base/java/util/Pile.java", pile)];
    machine.zip("jdk/lib/src.zip", &entries);
    machine
}

#[test]
fn java_reads_the_jdk_and_mavens_source_jars() {
    let machine = with_jdk(Machine::with(&format!(
        "{JAVA}#- app/pom.xml
<project>
  <properties><boxes.version>2.0</boxes.version></properties>
  <dependencyManagement><dependencies><dependency>
    <groupId>org.boxes</groupId><artifactId>boxes</artifactId><version>${{boxes.version}}</version>
  </dependency></dependencies></dependencyManagement>
  <dependencies>
    <dependency><groupId>org.boxes</groupId><artifactId>boxes</artifactId></dependency>
    <dependency><groupId>org.gone</groupId><artifactId>gone</artifactId><version>1</version></dependency>
  </dependencies>
</project>"
    )));
    let boxes = "home/.m2/repository/org/boxes/boxes/2.0/boxes-2.0";
    let inner = "home/.m2/repository/org/inner/inner/1/inner-1-sources.jar";
    machine.zip("home/.m2/repository/org/boxes/boxes/3.0/boxes-3.0-sources.jar", &[BOX]);
    machine.zip(&format!("{boxes}-sources.jar"), &[BOX]);
    machine.write(&format!("{boxes}.pom"), BOXES_POM);
    machine.zip(inner, &[INNER]);
    let expected = [
        "java.util.List.toDeque at jdk/lib/src.zip!/java.base/java/util/List.java:3".to_owned(),
        "java.util.Pile.pop at jdk/lib/src.zip!/java.base/java/util/Pile.java:1".to_owned(),
        "app.Main.purr".to_owned(),
        format!("org.boxes.Box.of at {boxes}-sources.jar!/org/boxes/Box.java:4"),
        format!("org.boxes.Box.open at {boxes}-sources.jar!/org/boxes/Box.java:5"),
        format!("org.inner.Inner.get at {inner}!/org/inner/Inner.java:1"),
        "org.gone.Gone.run".to_owned(),
    ];
    assert_eq!(machine.callees("run"), expected);
    assert_eq!(
        machine.callees_inside("of"),
        [format!("org.boxes.Box.check at {boxes}-sources.jar!/org/boxes/Box.java:6")]
    );
    assert_eq!(
        machine.dependencies(),
        ["jdk", "org.boxes:boxes 2.0", "org.gone:gone 1: mvn dependency:sources"]
    );
}

#[test]
fn gradles_scripts_catalogs_and_lock_files_name_the_version() {
    let cache = "home/.gradle/caches/modules-2/files-2.1/org.boxes/boxes";
    for (file, text) in [
        ("build.gradle.kts", r#"dependencies { implementation("org.boxes:boxes:2.0") }"#),
        ("gradle.lockfile", "org.boxes:boxes:2.0=compileClasspath"),
        (
            "gradle/libs.versions.toml",
            "versions.b = '2.0'\nlibraries.b = { module = 'org.boxes:boxes', version.ref = 'b' }",
        ),
    ] {
        let machine = with_jdk(Machine::with(&format!("{JAVA}#- app/{file}\n{text}")));
        machine.zip(&format!("{cache}/2.0/a1/boxes-2.0-sources.jar"), &[BOX]);
        machine.zip(&format!("{cache}/3.0/b2/boxes-3.0-sources.jar"), &[BOX]);
        let expected = format!(
            "org.boxes.Box.of at {cache}/2.0/a1/boxes-2.0-sources.jar!/org/boxes/Box.java:4"
        );
        assert_eq!(machine.callees("run")[3], expected, "{file}");
    }
}

#[test]
fn c_finds_a_function_in_the_headers_that_the_tree_includes() {
    let machine = Machine::with(
        "#- PATH=usr/bin
#- usr/bin/cc
#- app/main.c
#include <stdio.h>
int main(void) { puts(\"a\"); flush(); other(); }
#- usr/include/stdio.h
#include <bits/flush.h>
int puts(const char *text);
#- usr/include/bits/flush.h
static inline void flush(void) { sync(); }
#- usr/include/other.h
void other(void);
",
    );
    let expected =
        ["puts at usr/include/stdio.h:2", "flush at usr/include/bits/flush.h:1", "other"];
    assert_eq!(machine.callees("main"), expected);
    assert_eq!(machine.callees_inside("flush"), ["sync"]);
}
