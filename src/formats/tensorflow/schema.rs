//! The fields of TensorFlow's messages that bear on calls. All others, tensors among them, are
//! stepped over.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    /// A number, a truth value or an enumerator.
    Scalar,
    /// A GraphDef or a SavedModel: as text, the names of their fields tell them apart.
    TextFile,
    SavedModel,
    MetaGraph,
    MetaInfo,
    Graph,
    Library,
    Gradient,
    Function,
    Signature,
    Argument,
    Node,
    Attribute,
    AttributeValue,
    AttributeList,
    FunctionName,
}

/// A field's name, number and kind.
pub(super) type FieldSchema = (&'static str, u64, Kind);

impl Kind {
    pub(super) fn fields(self) -> &'static [FieldSchema] {
        use Kind::*;
        match self {
            Text | Scalar => &[],
            TextFile => {
                &[("node", 0, Node), ("library", 0, Library), ("meta_graphs", 0, MetaGraph)]
            }
            SavedModel => &[("meta_graphs", 2, MetaGraph)],
            MetaGraph => &[("meta_info_def", 1, MetaInfo), ("graph_def", 2, Graph)],
            MetaInfo => &[("tags", 4, Text)],
            Graph => &[("node", 1, Node), ("library", 2, Library)],
            Library => &[("function", 1, Function), ("gradient", 2, Gradient)],
            Gradient => &[("function_name", 1, Text), ("gradient_func", 2, Text)],
            Function => {
                &[("signature", 1, Signature), ("node_def", 3, Node), ("attr", 5, Attribute)]
            }
            Signature => &[
                ("name", 1, Text),
                ("input_arg", 2, Argument),
                ("output_arg", 3, Argument),
                ("is_stateful", 17, Scalar),
            ],
            Argument => &[("name", 1, Text), ("type", 3, Scalar), ("type_attr", 4, Text)],
            Node => {
                &[("name", 1, Text), ("op", 2, Text), ("input", 3, Text), ("attr", 5, Attribute)]
            }
            Attribute => &[("key", 1, Text), ("value", 2, AttributeValue)],
            AttributeValue => &[
                ("list", 1, AttributeList),
                ("s", 2, Text),
                ("i", 3, Scalar),
                ("b", 5, Scalar),
                ("func", 10, FunctionName),
            ],
            AttributeList => &[("func", 9, FunctionName)],
            FunctionName => &[("name", 1, Text), ("attr", 2, Attribute)],
        }
    }
}

/// An argument's type, from either spelling of the enumerator: `1` and `DT_FLOAT` are `float`.
pub(super) fn type_name(enumerator: &str) -> String {
    const TYPES: &str = "invalid float double int32 uint8 int16 int8 string complex64 int64 bool \
        qint8 quint8 qint32 bfloat16 qint16 quint16 uint16 complex128 half resource variant uint32 \
        uint64";
    match enumerator.parse().ok().and_then(|number| TYPES.split(' ').nth(number)) {
        Some(name) => name.to_owned(),
        None => enumerator.trim_start_matches("DT_").to_lowercase(),
    }
}
