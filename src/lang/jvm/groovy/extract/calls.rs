//! Members, calls and their arguments.

use super::Extractor;
use crate::facts::{self, Access, ExprId, Label, Namespace, SiteKind};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::jvm::dsl::DSL;
use crate::lang::jvm::groovy::read::ast::{Argument, Expr, New, Step, Word};
use crate::lang::jvm::groovy::vocabulary::Operation;
use crate::lang::jvm::names::{self, with_prefix};
use crate::lang::jvm::{reflection, vocabulary};
use crate::name;

impl Extractor<'_> {
    pub(super) fn path(&mut self, head: &Expr<'_>, steps: &[Step<'_>]) -> ExprId {
        let (mut value, mut steps) = match (head, steps) {
            (Expr::Name(name) | Expr::Text(name), [Step::Call(_, arguments), rest @ ..]) => {
                (self.bare_call(*name, arguments), rest)
            }
            _ => (self.qualifier(head), steps),
        };
        while let Some((step, rest)) = steps.split_first() {
            (value, steps) = match (step, rest) {
                (
                    Step::Member(dot @ ("." | "?." | "??." | "*."), name),
                    [Step::Call(_, arguments), rest @ ..],
                ) => (
                    self.through(dot, value, |this, base| this.method_call(base, *name, arguments)),
                    rest,
                ),
                _ => (self.step(value, step), rest),
            };
        }
        value
    }

    fn step(&mut self, base: ExprId, step: &Step<'_>) -> ExprId {
        match step {
            Step::Member(".&" | "::", name) => self.method_pointer(base, *name),
            Step::Member(".", Word { text: keyword @ ("class" | "this" | "super"), .. })
                if self.out.facts().last_name(base).as_str().starts_with(char::is_uppercase) =>
            {
                match *keyword {
                    "class" => self.out.operation(Operation::Value, &[base]),
                    _ => self.out.instance(base),
                }
            }
            Step::Member(dot, name) => self.through(dot, base, |this, base| {
                let property = this.types.member(this.out, base, name.name(), Namespace::Value);
                match *dot {
                    ".@" => this.out.used(property, name.at),
                    _ => this.read_property(property, *name, SiteKind::Implicit),
                }
            }),
            Step::Computed(name) => {
                self.expression(name);
                ExprId::UNKNOWN
            }
            Step::Call(at, written) => {
                let arguments = self.arguments(written);
                self.out.call(base, &arguments, *at)
            }
            Step::Index(at, written) => {
                let indices = self.arguments(written);
                self.out.implicit_call(base, name!("getAt"), &indices, *at)
            }
        }
    }

    /// What `member` makes of `base`, or after `*.`, a list of what it makes of each element.
    fn through(
        &mut self,
        dot: &str,
        base: ExprId,
        member: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        if dot != "*." {
            return member(self, base);
        }
        let element = self.out.wrap(facts::Expr::Element, base);
        let value = member(self, element);
        self.list_of(&[value])
    }

    fn method_pointer(&mut self, base: ExprId, name: Word<'_>) -> ExprId {
        let functions = match name.text {
            "new" => self.out.operation(vocabulary::Operation::Constructors, &[base]),
            _ => {
                let method = self.callee(base, name);
                self.out.operation(vocabulary::Operation::Methods, &[method])
            }
        };
        self.out.site(SiteKind::Reference, functions, name.at);
        functions
    }

    /// `base.name`. In a script, `this.name` means one of the script's own methods.
    pub(super) fn callee(&mut self, base: ExprId, name: Word<'_>) -> ExprId {
        let receiver = self.out.facts().expr(base);
        match receiver {
            facts::Expr::Instance(ty) if ty == self.script_type() => {
                let (scope, name) = (self.types.scope, name.name());
                self.out.add(facts::Expr::Name { scope, name, namespace: Namespace::Callable })
            }
            _ => self.types.member(self.out, base, name.name(), Namespace::Callable),
        }
    }

    pub(super) fn bare_callee(&mut self, name: Word<'_>) -> ExprId {
        match name.text {
            "this" => self.own_type(),
            "super" => self.superclass().or(self.object()),
            _ => self
                .out
                .local(name.name())
                .unwrap_or_else(|| self.name(name.name(), Namespace::Callable)),
        }
    }

    fn bare_call(&mut self, name: Word<'_>, written: &[Argument<'_>]) -> ExprId {
        let callee = self.bare_callee(name);
        let is_declaring = self.script.is_some_and(|it| it.declares_with(name.text));
        let declared = match written {
            [Argument::Positional(only)] if is_declaring => self.declaration_arguments(only),
            _ => None,
        };
        let arguments = declared.unwrap_or_else(|| self.arguments(written));
        self.call(callee, name, &arguments)
    }

    /// A build script's `task docs(type: Copy) { … }` stands for `task("docs", type: Copy) { … }`.
    fn declaration_arguments(&mut self, declared: &Expr<'_>) -> Option<Vec<ExprId>> {
        let (name, rest) = match declared {
            Expr::Name(name) if self.out.local(name.name()).is_none() => (declared, &[][..]),
            Expr::Path(name, steps) if let [Step::Call(_, rest)] = &steps[..] => {
                (&**name, &rest[..])
            }
            // `task docs << { … }` adds an action.
            Expr::Binary(first, actions) if actions.iter().all(|it| it.0.text == "<<") => {
                let arguments = self.declaration_arguments(first)?;
                actions.iter().for_each(|(_, action)| _ = self.expression(action));
                return Some(arguments);
            }
            _ => return None,
        };
        let name = match name {
            Expr::Name(word) => self.text(word.text),
            _ => self.expression(name),
        };
        let mut arguments = self.arguments(rest);
        arguments.insert(usize::from(rest.iter().any(Argument::is_entry)), name);
        Some(arguments)
    }

    fn method_call(&mut self, base: ExprId, name: Word<'_>, written: &[Argument<'_>]) -> ExprId {
        if let [Argument::Positional(Expr::Text(literal)), ..] = written {
            reflection::note(self.out, name.text, literal.text, false);
        }
        let (callee, arguments) = (self.callee(base, name), self.arguments(written));
        self.call(callee, name, &arguments)
    }

    fn call(&mut self, callee: ExprId, name: Word<'_>, arguments: &[ExprId]) -> ExprId {
        self.out.used(callee, name.at);
        // Whatever is handed a class may instantiate it.
        for &argument in arguments {
            let class = self.class_named_by(argument);
            if class.is_known() && !JVM.has(Place::Call, Role::Inspects, name.text) {
                let constructors =
                    self.out.operation(vocabulary::Operation::Constructors, &[class]);
                self.out.site(SiteKind::Reference, constructors, name.at);
            }
        }
        names::call(self.out, callee, arguments, name.at)
    }

    /// The named arguments, wherever they stand, are one map that comes first.
    pub(super) fn arguments(&mut self, written: &[Argument<'_>]) -> Vec<ExprId> {
        let values = self.argument_values(written);
        self.passed(written, &values)
    }

    fn argument_values(&mut self, written: &[Argument<'_>]) -> Vec<ExprId> {
        let value = |it: &Argument<'_>| {
            if it.is_entry() { self.item(it) } else { self.expression(it.value()) }
        };
        written.iter().map(value).collect()
    }

    /// What a call passes, given the `values` of the arguments as they are `written`.
    pub(super) fn passed(&mut self, written: &[Argument<'_>], values: &[ExprId]) -> Vec<ExprId> {
        let (mut passed, mut entries, mut class) = (Vec::new(), Vec::new(), ExprId::UNKNOWN);
        for (argument, &value) in written.iter().zip(values) {
            match argument {
                Argument::Positional(_) => passed.push(value),
                Argument::Trailing(_) => passed.push(self.out.labelled(Label::Trailing, value)),
                Argument::Spread(_) => passed.push(self.out.labelled(Label::Spread, value)),
                Argument::Named(..) | Argument::Keyed(..) => entries.push(value),
            }
            if matches!(argument, Argument::Named(key, _) if key.text == DSL.class_argument) {
                class = self.class_named_by(value);
            }
        }
        if class.is_known() {
            let ty = self.out.builtin(name!("Options$"), &[class]);
            passed.insert(0, self.out.instance(ty));
        } else if !entries.is_empty() {
            passed.insert(0, self.map(&entries));
        }
        passed
    }

    pub(super) fn creation(&mut self, creation: &New<'_>) -> ExprId {
        let (ty, values) = (self.ty(&creation.ty), self.argument_values(&creation.arguments));
        let instance = self.out.instance(ty);
        if creation.ty.dimensions > 0 {
            return instance;
        }
        let arguments = self.passed(&creation.arguments, &values);
        let call = names::call(self.out, ty, &arguments, creation.ty.simple_name().at);
        if creation.arguments.iter().all(Argument::is_entry) {
            for (argument, value) in creation.arguments.iter().zip(values) {
                if let Argument::Named(key, _) = argument {
                    self.initialise_property(call, instance, *key, value);
                }
            }
        }
        match &creation.body {
            Some(body) => self.anonymous_class(ty, body),
            // Its arguments may tell its type arguments.
            None if creation.ty.arguments.is_empty() && !arguments.is_empty() => {
                self.out.either(&[call, instance])
            }
            None => instance,
        }
    }

    /// One key of `new Order(total: 3)`, which is the `call` that makes `instance`.
    fn initialise_property(
        &mut self,
        call: ExprId,
        instance: ExprId,
        key: Word<'_>,
        value: ExprId,
    ) {
        let setter = self.out.method_result(instance, with_prefix("set", key.text), &[value]);
        let setter = self.out.operation(Operation::MapConstructor, &[call, setter]);
        self.out.site(SiteKind::Implicit, setter, key.at);
        let property = self.types.member(self.out, instance, key.name(), Namespace::Value);
        let property = self.out.operation(Operation::MapConstructor, &[call, property]);
        self.out.accessed(property, Access::Initialise, key.at);
        let field = self.types.member(self.out, instance, key.name(), Namespace::Value);
        self.out.store(field, value, key.at);
    }
}
