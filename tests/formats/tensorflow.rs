use callscope::formats::Format::{TensorFlowBinary, TensorFlowText};

use crate::protobuf::{bytes, message, number};
use crate::{calls, error, function, parse, tags};

pub const TEXT: &str = r#"# node { op: "commented" }
node { name: "start" op: 'st' "ep" attr { key: "value" value { tensor { float_val: [-1e-3, inf] } } } }
library: <
  function {
    signature { name: "step"; input_arg { name: "x" type: DT_FLOAT }, is_stateful: t }
    node_def: [{
      name: "pick" op: "Case" input: "x"
      attr { key: "branches" value { list { func { name: "caf\303\xa9" } func { name: "gone" } } } }
    }]
    attr { key: "_noinline" value { b: True } }
    attr { key: "_implements" value { func { name: "nothing" } } }
  }
  function { signature { name: "café" } }
>
"#;

/// The same graph as [`TEXT`].
pub fn binary() -> Vec<u8> {
    let attribute = |key, value| message(5, &[bytes(1, key), message(2, &[value])]);
    let name = |field, name| message(field, &[bytes(1, name)]);
    let branches = attribute("branches", message(1, &[name(9, "café"), name(9, "gone")]));
    let step = [
        message(1, &[bytes(1, "step"), message(2, &[bytes(1, "x"), number(3, 1)]), number(17, 1)]),
        message(3, &[bytes(1, "pick"), bytes(2, "Case"), bytes(3, "x"), branches]),
        attribute("_noinline", number(5, 1)),
        attribute("_implements", name(10, "nothing")),
    ];
    let tensor = attribute("value", bytes(8, [0xff; 40]));
    let start = message(1, &[bytes(1, "start"), bytes(2, "step"), tensor]);
    [start, message(2, &[message(1, &step), message(1, &[name(1, "café")])])].concat()
}

#[test]
fn every_encoding_gives_the_same_graph() {
    for graph in [
        parse(TensorFlowText, TEXT),
        parse(TensorFlowText, format!("meta_graphs {{ graph_def {{\n{TEXT} }} }}")),
        parse(TensorFlowBinary, binary()),
        parse(TensorFlowBinary, [number(1, 1), message(2, &[bytes(2, binary())])].concat()),
    ] {
        assert_eq!(
            calls(&graph),
            [
                "<top level> -> step [node start]",
                "step -> café [Case branches, node pick]",
                "step -> gone [Case branches, node pick]",
            ]
        );
        assert_eq!(tags(&graph, "step"), ["stateful", "noinline"]);
        assert_eq!(tags(&graph, "gone"), ["unresolved"]);
    }
}

#[test]
fn a_binary_function_shows_its_signature_and_nodes() {
    assert_eq!(
        function(&parse(TensorFlowBinary, binary()), "step").details(),
        "step(x: float) -> ()\n_noinline = true\n_implements = nothing\n  \
         pick = Case(x) branches=café branches=gone"
    );
}

#[test]
fn other_messages_are_no_graphs() {
    for text in ["op { name: 'Abs' }", "node { calculator: 'Flow' }", "", "?"] {
        assert!(TensorFlowText.parse(text.as_bytes(), "a".as_ref()).unwrap().is_none(), "{text}");
    }
    let other = message(1, &[number(2, 7), bytes(3, "root")]);
    assert!(TensorFlowBinary.parse(&other, "a".as_ref()).unwrap().is_none());
}

#[test]
fn a_damaged_graph_is_an_error() {
    let cut = &TEXT[..TEXT.find("node_def").unwrap()];
    assert_eq!(error(TensorFlowText, cut), "line 6: expected a field or `}`");
    assert!(error(TensorFlowBinary, &binary()[..40]).starts_with("offset 40: expected "));
    let deep = format!("{TEXT}{}", "a {".repeat(100_000));
    assert!(error(TensorFlowText, deep).contains("limit of 256 levels"));
}
