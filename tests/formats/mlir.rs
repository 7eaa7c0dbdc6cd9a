use callscope::formats::Format::Mlir;
use callscope::graph::EdgeKind;

use crate::{calls, error, function, names, parse, tags};

pub const CUSTOM: &str = r#"// func.func @commented()
#chosen = @left
module @whole {
  func.func private @declared(i32 {tf.name = "x"}) -> tensor<4xf32, #enc<{a = 1}>>
  func.func private @left() attributes {tf._noinline = true, tf.gradient = @main} { return }
  func.func @"r\22\C3\A9"()
      attributes {tf._noinline = false, tf.signature.is_stateful} {
    "tf.Op"() {callee = #chosen, text = "call @main }"} : () -> ()
  }
  func.func @main(%c: i1) {
    %0:2 = "tf.If"(%c) {then_branch = @left, else_branch = @"r\22\C3\A9"} : (i1) -> (i1, i1)
    scf.if %c {
      mlrt.async() {callee = @inner::@left}
    }
    %g = memref.get_global @table : memref<2xi32>
    %f = func.constant @declared : (i32) -> i32
    func.call_indirect %f() : () -> ()
  }
  module @inner {
    llvm.func internal fastcc @left() { llvm.call @left() : () -> () llvm.call @main() : () -> () }
  }
}
{-# dialect_resources: { blob: "0x04 }" } #-}
"#;

#[test]
fn a_symbol_that_names_a_function_is_a_call() {
    assert_eq!(
        calls(&parse(Mlir, CUSTOM)),
        [
            "inner::left -> inner::left [llvm.call]",
            "inner::left -> main [llvm.call]",
            "main -> <indirect> [func.call_indirect]",
            "main -> declared [func.constant]",
            "main -> inner::left [mlrt.async callee]",
            "main -> left [tf.If then_branch]",
            "main -> r\"é [tf.If else_branch]",
            "r\"é -> left [tf.Op callee]",
        ]
    );
}

#[test]
fn lookup_never_leaves_the_nearest_module() {
    let graph = parse(Mlir, CUSTOM);
    let mains = graph.functions().filter(|function| function.name() == "main");
    let tags: Vec<Vec<&str>> = mains.map(|function| function.tag_names().collect()).collect();
    assert_eq!(tags, [["entry"], ["unresolved"]]);
}

#[test]
fn headers_give_tags_details_and_lines() {
    let graph = parse(Mlir, CUSTOM);
    assert_eq!(tags(&graph, "declared"), ["private", "declaration"]);
    assert_eq!(tags(&graph, "left"), ["private", "noinline"]);
    assert_eq!(tags(&graph, "r\"é"), ["exported", "stateful"]);
    assert_eq!(function(&graph, "left").details(), "tf._noinline = true\ntf.gradient = @main");
    let main = function(&graph, "main");
    assert_eq!((main.location().unwrap().line, main.end_line()), (10, 18));
    let declared = function(&graph, "declared").id;
    let address = graph.all_edges().find(|edge| edge.callee == declared).unwrap();
    assert_eq!((address.kind(), address.first_site().location.line), (EdgeKind::Reference, 16));
}

#[test]
fn the_generic_form_has_its_name_before_or_after_the_body() {
    let graph = parse(
        Mlir,
        r#""builtin.module"() ({
          "func.func"() <{function_type = () -> (), sym_name = "new", sym_visibility = "private"}> ({
          }) : () -> ()
          "func.func"() ({
          ^bb0(%x: i32):
            "func.call"() <{callee = @new}> : () -> ()
          }) {function_type = (tuple<i1, i2>) -> (), sym_name = "old"} : () -> ()
          "memref.global"() <{sym_name = "table"}> : () -> ()
        }) : () -> ()"#,
    );
    assert_eq!(names(&graph), ["new", "old"]);
    assert_eq!(tags(&graph, "new"), ["private", "declaration"]);
    assert_eq!(calls(&graph), ["old -> new [func.call callee]"]);
}

#[test]
fn the_parts_of_a_split_file_are_apart() {
    let part = "func.func @f() { call @f() }\n";
    let graph = parse(Mlir, format!("{part}// -----\n{part}// -----\nmodule @m {{ {part} }}"));
    let expected = ["m::f -> m::f", "part1::f -> part1::f", "part2::f -> part2::f"];
    assert_eq!(calls(&graph), expected.map(|call| format!("{call} [call]")));
}

#[test]
fn a_graph_op_is_the_top_level() {
    let text = "tfg.func @f() {\n}\ntfg.graph #tf_type.version<producer = 1> {
        %a, %ctl = Case(%x) {branches = [#tf_type.func<@f, {}>, #tf_type.func<@gone, {}>]}\n}";
    assert_eq!(
        calls(&parse(Mlir, text)),
        ["<top level> -> f [Case branches]", "<top level> -> gone [Case branches]"]
    );
}

#[test]
fn faults_name_their_line() {
    assert_eq!(
        error(Mlir, "func.func @f() {\n"),
        "line 2: expected `}` to close the `{` of line 1"
    );
    assert_eq!(error(Mlir, "\n\"a.b"), "line 2: expected `\"` to close the string");
    assert_eq!(error(Mlir, "Dear reader"), "line 1: expected an MLIR operation");
    assert!(error(Mlir, b"ML\xefR\x01").contains("bytecode"));
    assert!(error(Mlir, "module {".repeat(100_000)).contains("limit of 256 levels"));
}

#[test]
fn an_alias_cannot_keep_doubling() {
    let text = format!("#a = @f\n{}", "#a = #a\n".repeat(40));
    assert_eq!(error(Mlir, text), "line 11: an alias is over the limit of 1000 symbols");
}
