//! The two halves of a key, which are the same for every language. `docs/conventions.md` has an
//! example of each.

use serde::Deserialize;

/// Where a name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    /// A folder above a file.
    Folder,
    /// The end of a file's path.
    File,
    /// A phrase in a comment at the top of a file.
    Comment,
    /// A module, package or header that is imported.
    Import,
    /// An annotation, decorator or attribute, or a C macro in the place of one.
    Annotation,
    Macro,
    /// A function that is declared.
    Function,
    Method,
    /// A function that is called.
    Call,
    /// The keyword of an argument.
    Argument,
    Type,
    /// The whole build condition of a function.
    Build,
}

/// What a name means there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The file holds test code.
    Test,
    Vendored,
    /// A package manager fills the folder.
    Installed,
    Generated,
    Minified,
    /// A build writes the folder, from sources that are elsewhere.
    Built,

    /// The folder holds scripts, examples or the like, or the condition sets them apart.
    Auxiliary,
    /// What the folder exports is meant only for the rest of its project.
    Internal,

    /// A program starts at the function, or at the top of the file.
    Entry,
    /// An entry point of this name is a whole program's, and not a command's or a page's.
    Main,
    /// A test runner starts the function.
    TestCase,
    /// The test case's first argument names a suite that is no class.
    WithoutFixture,
    /// The function prepares for tests, or cleans up after them. The folder holds their inputs.
    Fixture,
    /// A framework or the runtime calls the function.
    Hook,
    /// The annotation says nothing about who calls the function.
    Inert,
    Exported,
    Override,
    /// The function is read like a field.
    Getter,
    SystemCall,
    /// The definition gives way to another of its name.
    Weak,
    /// It gives a function another name. A macro takes the new name first.
    Alias,
    /// The macro takes a function, and then another name for it.
    AliasLast,
    /// The macro starts an assembly routine.
    Routine,
    RoutineEnd,
    /// The macro puts a label inside an assembly routine.
    Label,
    /// Only its own file sees the routine or alias.
    Local,

    /// It returns a function that calls its first argument.
    Wrapper,
    /// It returns the default export of the module that its argument imports.
    Loads,
    /// It returns its first string, with its other arguments in the place of `%s` or `{}`.
    Formats,
    /// It returns its receiver, or the same in another form.
    PassesOn,
    /// It returns a collection that holds its arguments.
    Collects,
    /// It puts its arguments in the collection that it is called on.
    Stores,
    /// It runs the function that it is called on.
    Invokes,
    /// It looks at a function without running it.
    Inspects,
    /// A framework calls its first argument, and passes the result as a parameter.
    Dependency,
    /// It passes its arguments on to a constructor.
    Constructs,
    /// It finds methods by their names at run time.
    Reflective,
    /// The macro declares its first argument, and gives it what the second holds.
    Assigns,
    /// The macro defines the variable or field that its first argument names.
    Defines,
    /// Likewise, for its second. The first is a type.
    DefinesSecond,
    /// The macro tests a build condition.
    Condition,
    /// The macro tests a kernel's option, which may be built in or be a module.
    ConditionOrModule,
    /// The macro is taken as defined where nothing else decides.
    Presumed,
    /// The platform supplies the import, whatever file of the tree has its name.
    Standard,
    /// What the module returns may be an object that the program gave it at another time.
    Container,
    /// The module's `Protocol`, `Generic` and `ABC` are the standard ones.
    Typing,
    /// The type is an exception, though no declaration says so.
    Exception,
    /// The type exists only for some template arguments.
    Constraint,
    /// As the type or the value of a class's attribute, it gives each instance a value of its first argument.
    Descriptor,
    /// It turns a generator into something for `with`.
    ContextManager,
    /// It gives a class a constructor.
    DataClass,
    /// The argument makes the value of a field, once for each object.
    Factory,
    /// It gives a struct a `project` method, whose result has the same fields.
    Projection,
    /// The macro wraps each static inside it in a `LocalKey`.
    ThreadLocal,
    /// The macro gives what an `Option`, a `Result` or a `Poll` holds.
    Unwraps,
    /// It puts a value or a projected field in a `Pin`.
    Pins,
    /// The macro matches its first argument against the pattern that follows.
    Matches,

    /// The import brings in annotations with the roles below.
    Generator,
    /// It generates `getName` for a field, or for each of a class.
    Getters,
    Setters,
    Withers,
    /// It generates `builder()`, and a class with a method for each field.
    Builder,
    /// Its arguments `fluent` and `chain` say what getters and setters are called and give.
    AccessorStyle,
}

impl Role {
    /// The places at which it means something.
    pub(super) fn places(self) -> &'static [Place] {
        use Place::*;
        use Role::*;
        match self {
            Test => &[Folder, File, Import],
            Vendored | Installed | Built | Internal => &[Folder],
            Auxiliary => &[Folder, Build],
            Main => &[Function],
            Entry => &[File, Function],
            Generated => &[Comment],
            Minified => &[File],
            TestCase => &[Annotation, Macro, Function],
            Fixture => &[Folder, Annotation, Function],
            Hook => &[Annotation, Function, Method],
            Inert | Exported | Override | Getter | ContextManager | DataClass => &[Annotation],
            WithoutFixture | SystemCall | Assigns | Condition | Presumed | ThreadLocal => &[Macro],
            Factory => &[Argument],
            Wrapper | Loads | Formats | Collects | Inspects | Dependency => &[Call],
            Stores | Invokes | PassesOn => &[Method],
            Constructs => &[Call, Method],
            Reflective => &[Import, Method],
            Standard | Container | Typing | Generator => &[Import],
            Getters | Setters | Withers | Builder | AccessorStyle => &[Annotation],
            Descriptor => &[Call, Type],
            Exception => &[Type],
            Constraint => &[Annotation, Type],
            Projection | Pins | Weak | Alias => &[Annotation, Macro],
            Unwraps | Matches | AliasLast | Routine | RoutineEnd | Label | Local | Defines
            | DefinesSecond | ConditionOrModule => &[Macro],
        }
    }
}
