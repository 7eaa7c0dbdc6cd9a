//! Members that are assigned to something after it is declared.
//!
//! They are gathered in a type that shares its name, and has [`Attribute::Prototype`].

use rustc_hash::FxHashMap;

use super::expressions::key_name;
use super::functions::held_function;
use super::vocabulary::Attribute;
use super::{Body, Extractor};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Recorder};
use crate::lang::shared::structural;
use crate::lang::shared::syntax::Node;

/// The file's declarations by scope and name. Most files never ask, so it catches up on demand.
#[derive(Default)]
pub struct DeclarationsByName {
    latest: FxHashMap<(DeclId, Name), DeclId>,
    indexed: usize,
}

impl DeclarationsByName {
    /// The last declaration of `name` in the current scope, prototypes aside.
    fn latest(&mut self, out: &Recorder, name: Name) -> Option<DeclId> {
        let new =
            out.declared_since(self.indexed).filter(|(_, decl)| !decl.has(Attribute::Prototype));
        self.latest.extend(new.map(|(id, decl)| ((decl.parent, decl.name), id)));
        self.indexed = out.facts().decls().len();
        self.latest.get(&(out.scope(), name)).copied()
    }
}

impl Extractor<'_> {
    /// Reads `target = value` if it is `Name.prototype = {…}`, or gives a function to
    /// `Name.prototype.method` or `name.member`.
    pub(super) fn assigned_member(&mut self, target: Node<'_>, value: Node<'_>) -> bool {
        if let Some(class) = prototype_of(target).filter(|_| value.kind() == "object") {
            let prototype = self.prototype(class);
            let outside = self.out.enter(prototype);
            value.children().for_each(|member| _ = self.member(member, &[]));
            self.out.leave(outside);
            return true;
        }
        let (Some(holder), Some(name), Some(function)) =
            (target.first(), target.field("property"), held_function(value))
        else {
            return false;
        };
        self.add_member(holder, name, function, Flags::empty())
    }

    /// Reads `call` if it is `Object.defineProperty(holder, "name", { get() {…}, set(value) {…} })`.
    pub(super) fn defined_property(&mut self, call: Node<'_>) -> bool {
        if call.field("function").is_none_or(|it| it.text() != "Object.defineProperty") {
            return false;
        }
        let [holder, name, descriptor] = Vec::from_iter(call.inside("arguments"))[..] else {
            return false;
        };
        let accessors = descriptor.children().filter_map(|member| {
            let half = match member.field("name").or(member.field("key"))?.text() {
                "get" => Flags::GETTER,
                "set" => Flags::GETTER | Flags::SETTER,
                _ => return None,
            };
            Some((member.field("value").map_or(Some(member), held_function)?, half))
        });
        let accessors = Vec::from_iter(accessors.filter(|_| name.kind() == "string"));
        !accessors.is_empty()
            && accessors
                .into_iter()
                .all(|(function, half)| self.add_member(holder, name, function, half))
    }

    /// Gives `function` to `holder` under `name`, unless it is not known what `holder` is.
    fn add_member(
        &mut self,
        holder: Node<'_>,
        name: Node<'_>,
        function: Node<'_>,
        half: Flags,
    ) -> bool {
        let place = match prototype_of(holder) {
            Some(class) => Some((self.prototype(class), Flags::empty())),
            None => self.place_for_members_of(holder),
        };
        let Some((owner, flags)) = place else { return false };

        let outside = self.out.enter(owner);
        let this = self.out.add(Expr::This(owner));
        let inner = match flags.contains(Flags::STATIC) {
            true => Body { this, ..Body::default() },
            false => Body { this: self.out.instance(this), class: Some(owner), ..Body::default() },
        };
        let outer = std::mem::replace(&mut self.body, inner);
        let method = self.function(key_name(name), name, function, flags | half, ExprId::UNKNOWN);
        self.out.decl(method).label = structural::accessor_label(half);
        self.body = outer;
        self.out.leave(outside);
        if prototype_of(holder).is_none() && (flags | half).is_empty() {
            // Whoever gets the object may run it, as the browser does `request.onload`.
            self.refer_to(method, name);
        }
        true
    }

    /// Where a member of `holder` goes and with which flags, if the current scope declares `holder`.
    fn place_for_members_of(&mut self, holder: Node<'_>) -> Option<(DeclId, Flags)> {
        let name = (holder.kind() == "identifier").then(|| holder.name())?;
        let id = self.declared.latest(self.out, name)?;
        let decl = *self.out.decl(id);
        match decl.kind {
            DeclKind::Function => Some((self.prototype(holder), Flags::STATIC)),
            // In TypeScript, these have the member already.
            _ if self.is_typed => None,
            DeclKind::Type => Some((id, Flags::STATIC)),
            DeclKind::Variable => {
                let members = self.prototype(holder);
                if !matches!(self.out.facts().expr(decl.ty), Expr::Declared(it) if it == members) {
                    self.out.add_bases(members, &[decl.ty]);
                    self.out.decl(id).ty = self.out.add(Expr::Declared(members));
                }
                Some((members, Flags::empty()))
            }
            _ => None,
        }
    }

    fn prototype(&mut self, of: Node<'_>) -> DeclId {
        if let Some(&id) = self.prototypes.get(&of.name()) {
            return id;
        }
        let flags = (Flags::FILE_LOCAL, Some(Attribute::Prototype));
        let id = self.with_members(of.name(), of.start()..of.end(), flags, |_, _| {});
        self.prototypes.insert(of.name(), id);
        id
    }
}

/// `Name` in `Name.prototype`.
fn prototype_of(node: Node<'_>) -> Option<Node<'_>> {
    node.field("property").filter(|it| it.text() == "prototype")?;
    node.first().filter(|it| it.kind() == "identifier")
}
