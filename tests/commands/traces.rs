//! `trace`, on what real programs printed. Each is also read after its source has moved down.

use crate::checkout::Checkout;

/// `expected` has each frame as `name:line`, or `-` for one that is not of the tree.
#[track_caller]
fn check(files: &[(&str, &str)], trace: &str, expected: &str) {
    for drift in [0, 10] {
        let checkout = Checkout::new(&[("crash.log", trace)]);
        for (path, text) in files {
            checkout.write(path, &format!("{}{text}", "\n".repeat(drift)));
        }
        let answer = checkout.json("trace crash.log");
        let frames = answer["frames"].as_array().unwrap().iter().map(|frame| {
            let Some(name) = frame["function"]["name"].as_str() else { return "-".to_owned() };
            format!("{name}:{}", frame["line"].as_u64().unwrap() - drift as u64)
        });
        assert_eq!(Vec::from_iter(frames).join(" "), expected, "moved by {drift}");
    }
}

#[test]
fn go_frames_match_through_closures_and_another_root() {
    let main = "package main
func each(f func()) {
	f()
}
func main() {
	each(func() {
		panic(1)
	})
}";
    let trace = "goroutine 1 [running]:
main.main.func1()
\t/ci/app/proc.go:7 +0x1
main.each(...)
\t/ci/app/proc.go:3
main.main()
\t/ci/app/proc.go:6 +0x2
runtime.main()
\t/usr/lib/go/src/runtime/proc.go:7 +0x3";
    check(&[("go.mod", "module app"), ("proc.go", main)], trace, "main:7 each:3 main:6 -");
}

#[test]
fn python_namesakes_are_told_apart_and_a_library_s_file_is_not_the_tree_s() {
    let app = "class A:
    def run(self):
        fail()
class B:
    def run(self):
        sorted([1], key=lambda it: A().run())
def fail():
    raise KeyError
B().run()";
    let trace = r#"Traceback (most recent call last):
  File "/usr/lib/python3.12/site-packages/flask/app.py", line 3, in run
  File "/srv/app.py", line 9, in <module>
  File "/srv/app.py", line 6, in run
  File "/srv/app.py", line 6, in <lambda>
  File "/srv/app.py", line 3, in run
  File "/srv/app.py", line 8, in fail
  File "/srv/app.py", line 8, in since_deleted"#;
    check(&[("services/api/app.py", app)], trace, "- fail:8 run:3 run:6 run:6 <top level>:9 -");
}

#[test]
fn java_overloads_go_by_their_calls() {
    let store = "package com.acme;
class Store {
    void save(int n) {
        save(\"\" + n);
    }
    void save(String s) {
        Integer.parseInt(s);
    }
}";
    let trace = "java.lang.Error
\tat org.other.Store.save(Store.java:4)
Caused by: java.lang.NumberFormatException
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\tat com.acme.Store.save(Store.java:7)
\tat com.acme.Store.save(Store.java:4)";
    check(&[("src/main/java/com/acme/Store.java", store)], trace, "- - save:7 save:4");
}

#[test]
fn groovy_frames_match_through_closures_features_and_scripts() {
    let cart = "package shop
class Cart {
    def total() {
        [1].each {
            fail()
        }
    }
    def fail() { throw new Error() }
}";
    let spec = "package shop
class CartSpec extends spock.lang.Specification {
    def 'adds up'() {
        expect: new Cart().total()
    }
    def 'costs 1.50 (net)'() {
        expect: true
    }
}";
    let script = "def cart = new shop.Cart()\n[1].each {\n    cart.total()\n}";
    let files = [
        ("src/shop/Cart.groovy", cart),
        ("src/shop/CartSpec.groovy", spec),
        ("tool.groovy", script),
    ];
    let inner = "java.lang.Error
\tat shop.Cart.fail(Cart.groovy:8)
\tat shop.Cart$_total_closure1.doCall(Cart.groovy:5)
\tat groovy.lang.Closure.call(Closure.java:412)
\tat shop.Cart.total(Cart.groovy:4)";
    for (outer, expected) in [
        ("shop.CartSpec.adds up(CartSpec.groovy:4)", "adds up:4"),
        ("shop.CartSpec.$spock_feature_0_0(CartSpec.groovy:4)", "adds up:4"),
        ("shop.CartSpec.adds up_closure1(CartSpec.groovy:4)", "adds up:4"),
        ("tool$_run_closure1.doCall(tool.groovy:3)", "<top level>:3"),
    ] {
        check(
            &files,
            &format!("{inner}\n\tat {outer}"),
            &format!("fail:8 total:5 - total:4 {expected}"),
        );
    }
    let both = "\tat shop.CartSpec.adds up(CartSpec.groovy:4)
\tat shop.CartSpec.costs 1.50 (net)(CartSpec.groovy:7)";
    check(
        &files,
        &format!("{inner}\n{both}"),
        "fail:8 total:5 - total:4 adds up:4 costs 1.50 (net):7",
    );
}

#[test]
fn node_frames_go_by_line_where_their_names_are_not_the_source_s() {
    let store = "class Base {
  save() {
    fail();
  }
}
class Store extends Base {}
function open() {
  [1].forEach(() => {
    new Store().save();
  });
}
open();";
    let trace = "ReferenceError: fail is not defined
    at Store.save (/app/lib/store.js:3:5)
    at /app/lib/store.js:9:17
    at Array.forEach (<anonymous>)
    at open (/app/lib/store.js:8:7)
    at Object.<anonymous> (/app/lib/store.js:12:1)";
    check(&[("lib/store.js", store)], trace, "save:3 open:9 - open:8 <top level>:12");
}

#[test]
fn c_frames_with_no_file_go_by_name_only_if_none_has_one() {
    let files = [("io.c", "void read(void) {}\nvoid load(void) {\n  read();\n}")];
    let gdb = "#0  0x7f in read () from /lib/libc.so.6\n#1  0x55 in load () at io.c:3";
    check(&files, gdb, "- load:3");
    check(&files, "[ 1.2] read+0x1/0x2\n[ 1.2] load.isra.0+0x3/0x4", "read:1 load:3");
    let call = [("io.c", "SYSCALL_DEFINE1(close, int, fd)\n{\n  drop(fd);\n}")];
    check(&call, "drop+0x1/0x2\n__x64_sys_close+0x3/0x4", "- sys_close:3");
}

#[test]
fn a_library_s_frame_is_not_taken_for_a_namesake_in_the_tree() {
    let node = "at go (/app/node_modules/dep/lib/index.js:2:1)
    at Server.handle (/srv/other/lib/index.js:2:1)
    at open (/app/lib/index.js:2:1)";
    check(&[("lib/index.js", "function open() {\n  handle();\n}")], node, "- - open:2");
    let go = "encoding/json.Marshal(...)\n\t/go/src/encoding/json/encode.go:2";
    let trace = format!("{go}\nmain.main()\n\t/ci/main.go:2");
    let files = [
        ("go.mod", "module example.com/app"),
        ("main.go", "package main\nfunc main() { json.Marshal() }"),
        ("json/encode.go", "package json\nfunc Marshal() {}"),
    ];
    check(&files, &trace, "- main:2");
    let python =
        "File \"/srv/app/core.py\", line 2, in run\nFile \"/opt/click/core.py\", line 2, in run";
    check(&[("app/core.py", "def run():\n    run()")], python, "- run:2");
}

#[test]
fn text_with_no_stack_or_no_frame_of_the_tree_is_told_so() {
    let other = "#0  0x55 in other () at other.c:3";
    let checkout = Checkout::new(&[("a.c", "void f() {}"), ("notes", "hello"), ("other", other)]);
    checkout.assert_fails("trace notes", 2, "notes: it holds no stack trace of Go, Python");
    let outcome = checkout.run(&["trace", "other"]);
    assert!(outcome.status == 1 && outcome.stdout.contains("other.c:3 [not in the tree]"));
}

#[test]
fn dotnet_frames_match_through_state_machines_lambdas_and_accessors() {
    let cart = "namespace Shop;
class Cart<T> {
    int Total { get { return Check(); } }
    int Check() {
        int Inner() => Fail();
        return Inner();
    }
    async Task Save() {
        await Run(async () => Log(Total));
    }
    Cart() {
        Save();
    }
}";
    let trace = r"System.InvalidOperationException: no
   at Shop.Cart`1.<Check>g__Inner|2_0() in C:\src\Shop\Cart.cs:line 5
   at Shop.Cart`1.Check() in C:\src\Shop\Cart.cs:line 6
   at Shop.Cart`1.get_Total() in C:\src\Shop\Cart.cs:line 3
   at Shop.Cart`1.<>c__DisplayClass3_0.<<Save>b__0>d.MoveNext() in C:\src\Shop\Cart.cs:line 9
--- End of stack trace from previous location ---
   at System.Runtime.CompilerServices.TaskAwaiter.ThrowForNonSuccess(Task task)
   at Shop.Cart`1.<Save>d__3.MoveNext() in C:\src\Shop\Cart.cs:line 9
   at Shop.Cart`1..ctor() in C:\src\Shop\Cart.cs:line 12";
    check(&[("Shop/Cart.cs", cart)], trace, "Inner:5 Check:6 Total:3 Save:9 - Save:9 Cart:12");
}
