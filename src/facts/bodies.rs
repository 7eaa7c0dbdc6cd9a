//! What a function's body does with function values, judged by form alone.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Passing, Site, SiteKind};

/// A line, and the bytes before it on that line.
pub type Position = (u32, u16);

/// Where an [`Expr::Closure`] is written.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Closure {
    pub expr: ExprId,
    /// The function around it, or the file.
    pub owner: DeclId,
    /// The function that it is, if it has a name.
    pub declared: Option<DeclId>,
    pub start: Position,
    /// Captures and default values come before this. They are evaluated where the closure is made.
    pub body_start: Position,
    pub end: Position,
    /// How many closures of its owner come before it.
    pub ordinal: u32,
    /// The place among the file's closures of the one around it.
    pub(super) outer: Option<u32>,
}

/// A block that runs only once the future that it gives is awaited.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct AsyncBlock {
    pub future: ExprId,
    pub start: Position,
    pub end: Position,
}

/// No real value is put together from more parts, and shared parts could make the count explode.
const MAX_PARTS: usize = 256;

impl Site {
    pub fn position(&self) -> Position {
        (self.line, self.byte_column)
    }
}

impl FileFacts {
    /// In source order.
    pub fn closures(&self) -> &[Closure] {
        &self.closures
    }

    pub fn async_blocks(&self) -> &[AsyncBlock] {
        &self.async_blocks
    }

    /// The places of the anonymous closures of `owner` that hold `position`, from the innermost.
    pub fn closures_around(&self, owner: DeclId, position: Position) -> impl Iterator<Item = u32> {
        let closure = |place: u32| &self.closures[place as usize];
        let last = (self.closures.partition_point(|it| it.start <= position) as u32).checked_sub(1);
        std::iter::successors(last, move |&it| closure(it).outer).filter(move |&place| {
            let it = closure(place);
            position < it.end && it.owner == owner && it.declared.is_none()
        })
    }

    pub(super) fn nest_closures(&mut self) {
        self.closures.sort_by_key(|it| it.start);
        let (mut open, mut counts) = (Vec::<u32>::new(), FxHashMap::<DeclId, u32>::default());
        for index in 0..self.closures.len() {
            let start = self.closures[index].start;
            while open.pop_if(|&mut it| self.closures[it as usize].end <= start).is_some() {}
            let closure = &mut self.closures[index];
            closure.outer = open.last().copied();
            closure.ordinal = *counts.entry(closure.owner).and_modify(|it| *it += 1).or_default();
            open.push(index as u32);
        }
    }

    pub(super) fn flag_macros(&mut self) {
        for index in 0..self.sites.len() {
            let site = self.sites[index];
            if site.kind == SiteKind::Call
                && self.decl(site.owner).is(Flags::MACRO)
                && let Expr::Call { callee, .. } = self.expr(site.expr)
                && self
                    .parts(callee, true)
                    .any(|it| matches!(self.expr(it), Expr::Parameter { .. }))
            {
                self.decl_mut(site.owner).flags |= Flags::CALLS_ARGUMENTS;
            }
        }
    }

    /// `id` and the scopes around it, but not the file.
    pub fn outwards(&self, id: DeclId) -> impl Iterator<Item = DeclId> {
        let all = std::iter::successors(Some(id), |&it| Some(self.decl(it).parent));
        all.take_while(|&it| it != DeclId::FILE)
    }

    /// The function whose body has `id` in it, however deep, or else `id` itself.
    pub fn outermost_function(&self, id: DeclId) -> DeclId {
        self.outwards(id)
            .filter(|&it| self.decl(it).kind == DeclKind::Function)
            .last()
            .unwrap_or(id)
    }

    pub fn parameters(&self, function: DeclId) -> &[ExprId] {
        match self.expr(self.decl(function).ty) {
            Expr::Signature { parameters, .. } => self.list(parameters),
            _ => &[],
        }
    }

    /// Whether `value` has a form that a function, or a collection of them, could have.
    pub fn may_give_function(&self, mut value: ExprId) -> bool {
        for _ in 0..MAX_PARTS {
            match self.expr(value) {
                Expr::Local { value: inner, .. } | Expr::Labelled { value: inner, .. } => {
                    value = inner
                }
                Expr::Parameter { ty, .. } => return !self.is_builtin(ty),
                Expr::Instance(ty) => {
                    return matches!(self.expr(ty), Expr::ClosureParameter { .. });
                }
                Expr::Unknown | Expr::TypeOf(_) | Expr::Import(_) | Expr::Builtin(_) => break,
                _ => return true,
            }
        }
        false
    }

    /// Whether `value` is a bare name or a closure, rather than something to be worked out.
    pub fn names_function(&self, value: ExprId) -> bool {
        match self.expr(value) {
            Expr::Pointer(inner)
            | Expr::Labelled { value: inner, .. }
            | Expr::Cast { value: inner, .. } => self.names_function(inner),
            Expr::Either(arms) => self.list(arms).iter().any(|&it| self.names_function(it)),
            Expr::Name { .. } | Expr::Closure { .. } => true,
            _ => false,
        }
    }

    pub fn is_parameter(&self, value: ExprId) -> bool {
        matches!(self.expr(value), Expr::Parameter { passing, ty, .. }
            if passing != Passing::Receiver && !matches!(self.expr(ty), Expr::ClosureParameter { .. }))
    }

    /// Whether a parameter has no type, or is written as a number or as a pointer to data.
    pub fn is_for_data(&self, parameter: ExprId) -> bool {
        let Expr::Parameter { ty, .. } = self.expr(parameter) else { return false };
        match self.expr(ty) {
            Expr::Pointer(pointee) => !self.is_function_type(pointee),
            other => matches!(other, Expr::Unknown | Expr::Builtin(_)),
        }
    }

    pub(super) fn is_function_type(&self, ty: ExprId) -> bool {
        match self.expr(ty) {
            Expr::Pointer(pointee) => self.is_function_type(pointee),
            other => matches!(other, Expr::Signature { .. }),
        }
    }

    pub(super) fn is_builtin(&self, ty: ExprId) -> bool {
        matches!(self.expr(ty), Expr::Builtin(_) | Expr::Text { .. })
    }

    /// The parameters and closures that `site` may call, pass on, store or return.
    pub fn inputs(&self, site: &Site) -> impl Iterator<Item = ExprId> {
        let is_name = matches!(site.kind, SiteKind::Reference | SiteKind::Use(_));
        let value = if is_name { ExprId::UNKNOWN } else { site.expr };
        let parts = self.parts(value, self.decl(site.owner).is(Flags::MACRO));
        parts.filter(|&it| matches!(self.expr(it), Expr::Parameter { .. } | Expr::Closure { .. }))
    }

    /// Whether `value` may be taken from `parameter`, or be a closure that calls it.
    pub fn may_come_from(&self, value: ExprId, parameter: ExprId) -> bool {
        self.parts(value, false)
            .any(|it| it == parameter || matches!(self.expr(it), Expr::Closure { .. }))
    }

    /// `value` and all that a function in it may be taken from. A field is a slot of its own, so what
    /// has the field counts only `through_members`.
    fn parts(&self, value: ExprId, through_members: bool) -> impl Iterator<Item = ExprId> {
        let mut parts: SmallVec<[ExprId; 8]> = smallvec![value];
        let next = move || {
            let part = parts.pop()?;
            match self.expr(part) {
                Expr::Call { callee, arguments, .. } => {
                    parts.extend_from_slice(self.list(arguments));
                    parts.push(self.receiver(callee).unwrap_or(callee));
                }
                Expr::Local { value, .. }
                | Expr::Labelled { value, .. }
                | Expr::Cast { value, .. }
                | Expr::Store { value, .. }
                | Expr::Pointer(value)
                | Expr::Element(value)
                | Expr::Part { base: value, .. }
                | Expr::Apply { base: value, .. } => parts.push(value),
                Expr::Member { base, .. } if through_members => parts.push(base),
                Expr::Pasted { name, .. } => parts.push(name),
                Expr::Tuple(all)
                | Expr::Union(all)
                | Expr::Either(all)
                | Expr::Operation { operands: all, .. } => parts.extend_from_slice(self.list(all)),
                _ => {}
            }
            Some(part)
        };
        std::iter::from_fn(next).take(MAX_PARTS)
    }

    /// What stands before the dot of `callee`, if it has one.
    pub fn receiver(&self, callee: ExprId) -> Option<ExprId> {
        match self.expr(callee) {
            Expr::Apply { base, .. } => match self.expr(base) {
                Expr::Member { base, .. } => Some(base),
                _ => None,
            },
            Expr::Member { base, .. } => Some(base),
            _ => None,
        }
    }
}
