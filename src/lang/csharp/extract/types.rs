//! Written types, and type parameters.

use super::{Extractor, identifier};
use crate::facts::{Access, DeclId, Expr, ExprId, Label, Name, Namespace};
use crate::lang::csharp::vocabulary::{Attribute, Operation};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn field_type(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |it| self.ty(it))
    }

    /// `var` and `dynamic` are unknown.
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "predefined_type" => self.out.builtin(system_type(node.text()), &[]),
            "identifier" if matches!(node.text(), "var" | "dynamic") => ExprId::UNKNOWN,
            "identifier" | "generic_name" => {
                let name = identifier(simple_name(node));
                let named =
                    self.type_parameter(name).unwrap_or_else(|| self.name(name, Namespace::Type));
                self.constructed(named, node)
            }
            "qualified_name" | "member_access_expression" => {
                let Some((base, name)) = node.first().zip(node.field("name")) else {
                    return ExprId::UNKNOWN;
                };
                let base = self.ty(base);
                let named = self.member(base, identifier(simple_name(name)), Namespace::Type);
                self.constructed(named, name)
            }
            "alias_qualified_name" => {
                let Some(name) = node.field("name") else { return ExprId::UNKNOWN };
                let root = self.out.operation(Operation::Global, &[]);
                let named = self.member(root, identifier(simple_name(name)), Namespace::Type);
                self.constructed(named, name)
            }
            "nullable_type" => match self.field_type(node, "type") {
                inner if matches!(node.text(), "string?" | "object?") => inner,
                inner => self.out.operation(Operation::Nullable, &[inner]),
            },
            "array_type" => {
                let element = self.field_type(node, "type");
                self.out.add(Expr::Array(element))
            }
            "pointer_type" => {
                let pointee = self.field_type(node, "type");
                self.out.add(Expr::Pointer(pointee))
            }
            "ref_type" | "scoped_type" => self.field_type(node, "type"),
            "tuple_type" => {
                let parts = Vec::from_iter(node.children().map(|it| self.tuple_element(it)));
                self.out.gather(Expr::Tuple, &parts)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    fn tuple_element(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.field_type(node, "type");
        node.field("name").map_or(ty, |name| self.out.labelled(Label::Name(identifier(name)), ty))
    }

    /// The type that is `named`, with the arguments that `name` gives it.
    pub(super) fn constructed(&mut self, named: ExprId, name: Node<'_>) -> ExprId {
        let mut operands = self.type_arguments(name);
        if operands.is_empty() {
            return self.out.used(named, name.start());
        }
        operands.push(named);
        let ty = self.out.operation(Operation::Generic, &operands);
        self.out.accessed(ty, Access::Read, name.start());
        ty
    }

    pub(super) fn type_arguments(&mut self, name: Node<'_>) -> Vec<ExprId> {
        match name.child("type_argument_list") {
            None => Vec::new(),
            // `typeof(Dictionary<,>)`.
            Some(list) if list.first().is_none() => {
                vec![ExprId::UNKNOWN; list.parts().skip(1).count()]
            }
            Some(list) => list.children().map(|it| self.ty(it)).collect(),
        }
    }

    pub(super) fn type_parameter(&mut self, name: Name) -> Option<ExprId> {
        let generic =
            self.generic_owners.iter().rev().find_map(|&it| self.out.generic(it, name))?;
        Some(self.out.add(Expr::Declared(generic)))
    }

    /// A nested type has the type parameters of the type around it too, after its own.
    pub(super) fn inherit_type_parameters(&mut self, nested: DeclId) {
        let (facts, Some(outer)) = (self.out.facts(), self.class) else { return };
        let all = [nested, outer.decl].map(|it| facts.list(facts.decl(it).generics)).concat();
        self.out.decl(nested).generics = self.out.list(&all);
    }

    /// Declares those of `node`, and brings them into scope.
    pub(super) fn type_parameters(&mut self, owner: DeclId, node: Node<'_>) {
        let Some(list) = node.child("type_parameter_list") else { return };
        let outside = self.out.enter(owner);
        for (written, name) in list.children().filter_map(|it| Some((it, it.field("name")?))) {
            let generic = self.out.declare_generic(identifier(name), name.start());
            self.out.attribute(generic, Attribute::Covariant, written.has("out"));
            self.out.attribute(generic, Attribute::Contravariant, written.has("in"));
        }
        self.out.leave(outside);
        self.generic_owners.push(owner);
        for clause in node.children().filter(|it| it.kind() == "type_parameter_constraints_clause")
        {
            let generic = clause.first().and_then(|it| self.out.generic(owner, identifier(it)));
            let Some(generic) = generic else { continue };
            for constraint in clause.children().skip(1) {
                match (constraint.text(), constraint.field("type")) {
                    ("struct" | "unmanaged", _) => {
                        self.out.attribute(generic, Attribute::ValueType, true)
                    }
                    ("notnull", _) | (_, None) => {}
                    (_, Some(bound)) => {
                        let bound = self.ty(bound);
                        self.out.add_bases(generic, &[bound]);
                    }
                }
            }
        }
    }
}

/// The type in `System` that a keyword stands for.
fn system_type(keyword: &str) -> Name {
    match keyword {
        "bool" => name!("Boolean"),
        "byte" => name!("Byte"),
        "sbyte" => name!("SByte"),
        "char" => name!("Char"),
        "short" => name!("Int16"),
        "ushort" => name!("UInt16"),
        "int" => name!("Int32"),
        "uint" => name!("UInt32"),
        "long" => name!("Int64"),
        "ulong" => name!("UInt64"),
        "nint" => name!("IntPtr"),
        "nuint" => name!("UIntPtr"),
        "float" => name!("Single"),
        "double" => name!("Double"),
        "decimal" => name!("Decimal"),
        "string" => name!("String"),
        "void" => name!("Void"),
        _ => name!("Object"),
    }
}

/// `Entry` in `Maps.Entry<K, V>`.
pub(super) fn simple_name(node: Node<'_>) -> Node<'_> {
    let inner = match node.kind() {
        "generic_name" => node.first(),
        "nullable_type" => node.field("type"),
        "qualified_name"
        | "alias_qualified_name"
        | "member_access_expression"
        | "member_binding_expression" => node.field("name"),
        _ => None,
    };
    inner.map_or(node, simple_name)
}

/// A name with its qualifiers, and without `global::`, spaces or type arguments.
pub(super) fn dotted(node: Node<'_>) -> String {
    let last = identifier(simple_name(node));
    node.field("qualifier").map_or(last.to_string(), |it| format!("{}.{last}", dotted(it)))
}
