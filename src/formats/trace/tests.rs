use super::*;

/// Each stack as its frames, `name file:line`, with `|` between them.
fn frames(text: &str) -> Vec<String> {
    let frame = |it: &Frame| format!("{} {}:{}", it.name, it.file, it.line);
    let stack = |it: &Stack| Vec::from_iter(it.frames.iter().map(frame)).join(" | ");
    read(text).unwrap().iter().map(stack).collect()
}

/// It must read alike in colour, in a JSON log, with a prefix on each line, and with CR or CRLF.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(frames(text), expected);
    assert_eq!(frames(&text.replace('\n', "\x1b[0m\r\x1b[2;31m")), expected);
    assert_eq!(
        frames(&serde_json::json!({"level": "error", "stack": format!("{text}\n")}).to_string()),
        expected
    );
    for prefix in ["api-1  | ", "2024-05-01T10:00:00Z [error] ", "[  12.345678][ T123] "] {
        let logged = String::from_iter(text.lines().map(|line| format!("{prefix}{line}\r\n")));
        assert_eq!(frames(&logged), expected, "{prefix}");
    }
}

#[test]
fn go() {
    let text = "panic: boom

goroutine 7 [running]:
panic({0x4a, 0x4b})
\t/go/src/runtime/panic.go:8 +0x1
example.com/app.(*Store[...]).Save(0xc0, {0x1, 0x2})
\t/app/store.go:12 +0x1d
created by main.main in goroutine 1
\t/app/main.go:5 +0x2

goroutine 1 [sleep]:
main.main.func1(...)
\t/app/main.go:7
exit status 2";
    let first = "panic /go/src/runtime/panic.go:8 | example.com/app.(*Store[...]).Save /app/store.go:12 \
                 | created by main.main in goroutine 1 /app/main.go:5";
    check(text, &[first, "main.main.func1 /app/main.go:7"]);
    assert_eq!(read(text).unwrap()[1].title, "goroutine 1 [sleep]:");
}

#[test]
fn python() {
    let text = r#"Traceback (most recent call last):
  File "/my app/a.py", line 9, in <module>
    except ValueError:
  File "/my app/a.py", line 3, in run
KeyError: 1

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "b.py", line 1, in stop
Thread 0x7f (most recent call first):
  File "c.py", line 1 in inner
  File "c.py", line 2 in outer"#;
    check(
        text,
        &[
            "run /my app/a.py:3 | <module> /my app/a.py:9",
            "stop b.py:1",
            "inner c.py:1 | outer c.py:2",
        ],
    );
}

#[test]
fn each_failed_test_is_a_stack() {
    let pytest = "____ test_a ____\nt.py:2: in test_a\na.py:5: KeyError\n____ test_b ____\nt.py:4:";
    check(pytest, &[" a.py:5 | test_a t.py:2", " t.py:4"]);
    let others = "--- FAIL: TestA\n    a_test.go:7: got 1\nthread 'b' panicked at b.rs:3:5:";
    check(others, &[" a_test.go:7", " b.rs:3"]);
}

#[test]
fn a_title_says_what_went_wrong() {
    let title = |text| read(text).unwrap().remove(0).title;
    let python = "x: Traceback (most recent call last):\nx: File \"a\", line 1\nx: raise KeyError\nx: KeyError: 1";
    assert_eq!(title(python), "KeyError: 1");
    assert_eq!(
        title("x: panic: no\nx: goroutine 1 [running]:\nx: main.f()\nx: a.go:1"),
        "panic: no"
    );
}

#[test]
fn java() {
    let text = "java.lang.IllegalStateException: no
\tat app//com.acme.Store$1.<init>(Store.java:12) ~[app.jar:1.0]
\t- locked <0x1> (a java.lang.Object)
\tat java.base/java.lang.Thread.sleep(Native Method)
Caused by: java.io.IOException
\tat com.acme.MainKt.main(Main.kt)
\t... 3 more";
    let first =
        "app//com.acme.Store$1.<init> com/acme/Store.java:12 | java.base/java.lang.Thread.sleep :0";
    check(text, &[first, "com.acme.MainKt.main com/acme/Main.kt:0"]);
}

#[test]
fn dotnet() {
    let text = r"System.Exception: outer ---> System.IO.IOException: no
   at System.IO.File.Open(String path, FileMode mode)
   at Shop.Store`1.Load[T](List`1 ids) in C:\my shop\Store.cs:line 12
   --- End of inner exception stack trace ---
   at Shop.Cart.Items()+MoveNext() in /src/Cart.cs:line 7
--- End of stack trace from previous location ---
   at Program.<Main>$(String[] args) in /src/Program.cs:line 3";
    let inner = r"System.IO.File.Open :0 | Shop.Store`1.Load[T] C:\my shop\Store.cs:12";
    check(text, &[inner, "Shop.Cart.Items /src/Cart.cs:7 | Program.<Main>$ /src/Program.cs:3"]);
}

#[test]
fn node() {
    let text = r"TypeError: no
    at new Store (file:///app/(shop)/store.mjs:3:9)
    at Array.map (<anonymous>)
    at C:\my app\main.js:7:1
    at async Layer.handle [as run] (node:internal/x:1:2) {";
    let expected = r"new Store /app/(shop)/store.mjs:3 | Array.map :0 |  C:\my app\main.js:7 | async Layer.handle [as run] node:internal/x:1";
    check(text, &[expected]);
}

#[test]
fn rust() {
    let panic = "thread 'main' panicked at src/a.rs:3:5:\nboom\n";
    let stack = "stack backtrace:
   0: rust_begin_unwind
   1:     0x55d - <app::A as core::ops::Drop>::drop
             at ./src/a.rs:3:5
   2: main";
    let expected =
        "rust_begin_unwind :0 | <app::A as core::ops::Drop>::drop ./src/a.rs:3 | main :0";
    check(&format!("{panic}{stack}"), &[expected]);
    check(panic, &[" src/a.rs:3"]);
}

#[test]
fn gdb() {
    let text = r#"Thread 2 (LWP 7):
#0  0x00007f in read () from /lib/libc.so.6
#1  geo::Box<int>::area (this=0x1, note=0x2 "at a.c:1",
    scale=2) at src/box.cc:12
Thread 1 (LWP 6):
#0  0x0055 in main (argc=1, argv=0x7) at main.c:4"#;
    check(text, &["read :0 | geo::Box<int>::area src/box.cc:12", "main main.c:4"]);
}

#[test]
fn sanitizers() {
    let text = "READ of size 4 at 0x60 thread T0
    #0 0x4f in geo::area(int, char const*) /src/a.cc:12:5
    #1 0x4e in _start (/bin/app+0x41c) (BuildId: 4f2a)
freed by thread T0 here:
    #0 run /src/b.c:3 (app+0x12)";
    check(text, &["geo::area(int, char const*) /src/a.cc:12 | _start :0", "run /src/b.c:3"]);
}

#[test]
fn kernel() {
    let text = "RIP: 0010:kfree+0x12/0x40
Call Trace:
 <TASK>
 put_page include/linux/mm.h:9 [inline]
 ext4_put+0x1/0x2 fs/ext4/a.c:7
 worker.isra.0+0x3/0x4 [ext4]";
    check(
        text,
        &["kfree :0", "put_page include/linux/mm.h:9 | ext4_put fs/ext4/a.c:7 | worker.isra.0 :0"],
    );
}

#[test]
fn other_text_is_refused_with_the_forms_that_are_read() {
    for text in
        ["", "see main.go:12", "1: first\n2: second", "meet at noon (sharp)", "#0 is reserved"]
    {
        assert!(read(text).unwrap_err().to_string().contains("Go, Python, Java"), "{text}");
    }
    assert!(read(&" ".repeat(MAX_TRACE_BYTES + 1)).unwrap_err().to_string().contains("8 MB"));
}

#[test]
fn any_text_is_read_or_refused() {
    let pieces = "#0_ #1_ 0:_ at_ ( ) _ \n \n\t a.go:1 a::b é= 0x1_in_ :2 +0x1/0x2 File_\"a\",_line_1 _from_ a.b";
    let pieces = Vec::from_iter(pieces.split(' ').map(|piece| piece.replace('_', " ")));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..12).map(|_| &*pieces[random.usize(..pieces.len())]).collect();
        let stacks = read(&text).unwrap_or_default();
        assert!(stacks.iter().all(|it| !it.frames.is_empty()), "{text}");
    }
}
