//! What an expression evaluates to.

use std::ops::Deref;
use std::sync::Arc;

use super::{ModuleId, Program, SourceId, Symbol};
use crate::facts::{ExprId, Label, Name};

/// The type of a value, or the module, type or functions that a name stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Unknown,
    Module(ModuleId),
    /// A type itself, rather than a value of it.
    Meta(Arc<Type>),
    /// The overloads and variants that a name leads to. Never empty.
    Functions(Arc<[Member]>),
    /// What a lookup gives for a field or global: which one it is, and its value.
    Variable(Symbol, Arc<Type>),
    /// What a field or global of function type holds, with the field.
    Slot(Symbol, Arc<Type>),
    Closure(SourceId, ExprId),

    /// A declared type with its arguments, of which there may be too few.
    Named(Symbol, Types),
    /// Something outside the tree and its library, be it a module, a type, a value or a function.
    External(Name, Types),
    Parameter(Symbol),
    /// The type that a method of this type was called on, or a subtype.
    This(Symbol),
    /// An associated type of a type that is not known yet.
    Projection(Arc<Type>, Name),
    /// A type with a qualifier; among type arguments, the binding of an associated type.
    Labelled(Label, Arc<Type>),
    Pointer(Arc<Type>),
    Array(Arc<Type>),
    Tuple(Types),
    Union(Types),
    Intersection(Types),
    Function(Arc<CallSignature>),
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallSignature {
    pub parameters: Types,
    pub result: Type,
}

impl Type {
    pub fn is_known(&self) -> bool {
        *self != Type::Unknown
    }

    pub fn known(self) -> Option<Type> {
        self.is_known().then_some(self)
    }

    /// The value, without the variable that it was found in.
    pub fn into_value(self) -> Type {
        match self {
            Type::Variable(_, value) => Arc::unwrap_or_clone(value),
            _ => self,
        }
    }

    pub fn variable(&self) -> Option<Symbol> {
        if let Type::Variable(variable, _) = self { Some(*variable) } else { None }
    }

    /// This value as it is found in `variable`, if there is one.
    pub fn found_in(self, variable: Option<Symbol>) -> Type {
        match variable {
            Some(variable) => Type::Variable(variable, self.into()),
            None => self,
        }
    }

    pub fn external(name: Name) -> Type {
        Type::External(name, Types::default())
    }

    /// This type as a value.
    pub fn meta(self) -> Type {
        match self {
            Type::Unknown | Type::Module(_) => self,
            _ => Type::Meta(Arc::new(self)),
        }
    }

    /// A value of the type that this value is. Undoes [`Type::meta`].
    pub fn instance(self) -> Type {
        match self {
            Type::Meta(ty) => Arc::unwrap_or_clone(ty),
            Type::Variable(..) => self.into_value().instance(),
            Type::External(..) | Type::Module(_) => self,
            _ => Type::Unknown,
        }
    }

    /// Without qualifiers.
    pub fn bare(&self) -> &Type {
        match self {
            Type::Labelled(_, inner) | Type::Slot(_, inner) => inner.bare(),
            _ => self,
        }
    }

    /// The declaration of a declared type.
    pub fn symbol(&self) -> Option<Symbol> {
        match self.bare() {
            Type::Named(symbol, _) | Type::This(symbol) => Some(*symbol),
            _ => None,
        }
    }

    /// Its type argument number `index`.
    pub fn argument(&self, index: usize) -> Type {
        match self.bare() {
            Type::Named(_, arguments) | Type::External(_, arguments) | Type::Tuple(arguments) => {
                arguments.get(index).cloned().unwrap_or_default()
            }
            _ => Type::Unknown,
        }
    }

    /// The union of those `alternatives` that are known.
    pub fn union(alternatives: impl IntoIterator<Item = Type>) -> Type {
        /// Past this, a call on each alternative says little and costs much.
        const MAX_ALTERNATIVES: usize = 32;
        let mut distinct = Vec::new();
        for alternative in alternatives {
            for ty in alternative.alternatives() {
                if ty.is_known() && !distinct.contains(ty) && distinct.len() < MAX_ALTERNATIVES {
                    distinct.push(ty.clone());
                }
            }
        }
        match distinct.len() {
            0 | 1 => distinct.pop().unwrap_or_default(),
            _ => Type::Union(distinct.into_iter().collect()),
        }
    }

    /// The parts of a union, or any other type alone.
    pub fn alternatives(&self) -> &[Type] {
        match self {
            Type::Union(alternatives) => alternatives,
            _ => std::slice::from_ref(self),
        }
    }
}

/// A type without its arguments: what extensions are filed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Declared(Symbol),
    External(Name),
    Module(ModuleId),
    Pointer,
    Array,
    Tuple,
    /// A type parameter, which stands for any type within its bounds.
    Any,
}

impl Program<'_> {
    pub fn head(&self, ty: &Type) -> Option<Head> {
        Some(match ty.bare() {
            Type::Named(symbol, _) => Head::Declared(self.canonical(*symbol)),
            Type::External(name, _) => Head::External(*name),
            Type::Module(module) => Head::Module(*module),
            Type::Pointer(_) => Head::Pointer,
            Type::Array(_) => Head::Array,
            Type::Tuple(_) => Head::Tuple,
            Type::Parameter(_) => Head::Any,
            _ => return None,
        })
    }
}

/// A shared list of types that costs nothing when empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Types(Option<Arc<[Type]>>);

impl Deref for Types {
    type Target = [Type];

    fn deref(&self) -> &[Type] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl FromIterator<Type> for Types {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Types {
        let types = types.into_iter();
        if types.size_hint().1 == Some(0) {
            return Types(None);
        }
        Types(Some(types.collect::<Arc<[Type]>>()).filter(|types| !types.is_empty()))
    }
}

/// A declaration as it was reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub symbol: Symbol,
    pub bindings: Bindings,
    /// Reached through a value, which a receiver parameter then takes.
    pub is_bound: bool,
}

impl From<Symbol> for Member {
    fn from(symbol: Symbol) -> Member {
        Member { symbol, bindings: Bindings::default(), is_bound: false }
    }
}

/// What type parameters stand for. One bound to [`Type::Unknown`] is still to be inferred.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bindings {
    /// What [`Type::This`] stands for.
    pub this: Type,
    pub parameters: Vec<(Symbol, Type)>,
}

impl Bindings {
    pub fn get(&self, parameter: Symbol) -> Option<&Type> {
        self.parameters.iter().find(|(bound, _)| *bound == parameter).map(|(_, ty)| ty)
    }

    pub fn set(&mut self, parameter: Symbol, ty: Type) {
        match self.parameters.iter_mut().find(|(bound, _)| *bound == parameter) {
            Some(binding) => binding.1 = ty,
            None => self.parameters.push((parameter, ty)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parameters.is_empty() && !self.this.is_known()
    }
}
