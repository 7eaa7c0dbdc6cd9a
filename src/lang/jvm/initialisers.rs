//! A class's initialisers run when it is constructed, so their calls belong to its construction.

use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Mark, Passing, Recorder};

use crate::name;

/// The function that holds the calls of a class's initialisers.
#[derive(Clone, Copy)]
pub struct Initialisers(DeclId);

impl Initialisers {
    /// Declares it in the current class. In one with no written constructor it is the constructor
    /// that the compiler adds. Otherwise it is `<init>`, which each written one runs. `extent` is that of
    /// the class's name.
    pub fn declare(
        out: &mut Recorder,
        extent: std::ops::Range<usize>,
        is_constructor: bool,
    ) -> Initialisers {
        let class = *out.decl(out.scope());
        let name = if is_constructor { class.name } else { name!("<init>") };

        let function =
            super::names::declare_without_shadowing(out, DeclKind::Function, name, extent);
        // Nobody can delete it, and frameworks construct classes unseen.
        let own = if is_constructor { Flags::CONSTRUCTOR } else { Flags::PRIVATE };
        out.decl(function).flags = own | Flags::HOOK;
        // A processor may generate constructors that take arguments.
        let any = out.add(Expr::Parameter {
            name: name!("arguments"),
            ty: ExprId::UNKNOWN,
            passing: Passing::Variadic,
        });
        out.decl(function).ty = out.signature(&[any], ExprId::UNKNOWN);
        Initialisers(function)
    }

    /// Gives it the sites to come, until the mark is left. Names are still those of the class.
    pub fn enter(self, out: &mut Recorder) -> Mark {
        let (class, outside) = (out.scope(), out.enter(self.0));
        let _ = out.enter(class);
        outside
    }

    /// Notes that the constructor whose name is at `at` runs them.
    pub fn run(self, out: &mut Recorder, at: usize) {
        let function = out.add(Expr::Declared(self.0));
        out.unwritten_call(function, &[], at);
    }
}
