//! A `.vue` or `.svelte` file. It is one function, which is its default export, and which makes the
//! calls of its template and of its scripts' top level.

use super::code::{keep_only, pascal_case};
use super::markup::Dialect;
use super::recording::Context;
use super::registry::Key;
use super::steps::Template;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Name, Namespace};
use crate::lang::File;
use crate::lang::javascript::frameworks::FRAMEWORKS;
use crate::lang::javascript::vocabulary::Attribute;
use crate::lang::javascript::{Extractor, JAVASCRIPT, TSX, TYPESCRIPT, extract_with};
use crate::lang::shared::syntax::Node;
use crate::name;

pub fn extract_component(dialect: Dialect, file: File<'_>) -> Result<FileFacts, String> {
    let template = dialect.read(file.text);
    let has =
        |language| template.scripts.iter().any(|it| it.tag.attribute("lang") == Some(language));
    let (grammar, is_typed) = match (has("tsx"), has("ts") || has("typescript")) {
        (true, _) => (&TSX, true),
        (_, true) => (&TYPESCRIPT, true),
        _ => (&JAVASCRIPT, false),
    };
    let scripts = keep_only(file.text, template.scripts.iter().map(|it| it.code));
    let mut facts =
        extract_with(grammar, File { text: &scripts, ..file }, is_typed, |it, root| {
            it.component(root, &template, dialect, file.text)
        })?;
    if let Some(language) = template.unread_language {
        facts.problem = Some(format!("read in part: its template is written in {language}"));
    }
    Ok(facts)
}

impl Extractor<'_> {
    fn component(&mut self, root: Node<'_>, template: &Template<'_>, dialect: Dialect, text: &str) {
        let component = self.declare_component(dialect);
        self.out.set_owner(component);
        self.is_module = true;
        if dialect == Dialect::Vue {
            self.start_options();
        }
        for path in template.scripts.iter().filter_map(|it| it.tag.attribute("src")) {
            let module = self.out.add(Expr::Import(Name::new(path)));
            let options = self.out.member(module, name!("default"), Namespace::Value);
            self.inherit_options(options);
        }
        self.program(root);

        let sees_script = dialect == Dialect::Svelte
            || template.scripts.iter().any(|it| it.tag.attribute("setup").is_some());
        let options = self.options.take().filter(|it| it.is_written || !sees_script);
        let mut context = Context::new(dialect, text, options.as_ref().map(|it| it.this));
        context.components = options.map(|it| it.components).unwrap_or_default();
        if sees_script {
            let decls = self.out.facts().decls().map(|(_, decl)| decl);
            let values = decls.filter(|it| it.parent == DeclId::FILE && !it.is(Flags::INTERFACE));
            context.visible = values.map(|it| it.name).collect();
        }
        self.template(template, &context);
    }

    fn declare_component(&mut self, dialect: Dialect) -> DeclId {
        let (path, whole) = (self.file.path, 0..self.file.text.len());
        // The block keeps it apart from the script's names: `Button.vue` may import a `Button`.
        let block = self.out.declare(DeclKind::Block, Name::EMPTY, whole.clone());
        let outside = self.out.enter(block);
        let name = Name::new(name_parts(path).next().unwrap_or_default());
        let component = self.out.declare(DeclKind::Function, name, whole);
        self.out.leave(outside);
        self.out.decl(component).ty = self.out.signature(&[], ExprId::UNKNOWN);
        self.out.decl(component).flags = Flags::EXPORTED;
        self.out.flag(component, Flags::ENTRY, FRAMEWORKS.pages.matches(path));
        self.out.attribute(component, Attribute::Component, true);

        let value = self.out.add(Expr::Declared(component));
        let default = self.out.declare(DeclKind::Import, name!("default"), 0..0);
        self.out.decl(default).ty = value;
        if dialect == Dialect::Vue {
            auto_import_names(path).iter().for_each(|it| self.register(Key::Component(it), value));
        }
        component
    }
}

/// The component's name, then the folders around it from the innermost. An `index` file has the name
/// of its folder, and a suffix such as `.client` does not count.
fn name_parts(path: &str) -> impl Iterator<Item = &str> {
    let mut parts = path.rsplit('/').peekable();
    let stem = parts.next().and_then(|name| name.split('.').find(|it| !it.is_empty()));
    stem.filter(|&it| it != "index" || parts.peek().is_none()).into_iter().chain(parts)
}

/// The tags by which other templates can use the component at `path` without importing it:
/// `Button` and `BaseButton` for `components/base/Button.vue`.
fn auto_import_names(path: &str) -> Vec<String> {
    let parts = Vec::from_iter(name_parts(path));
    let folders = &FRAMEWORKS.vue.component_folders;
    let Some(depth) = parts.iter().position(|&it| folders.contains(it)).filter(|&it| it > 0) else {
        return Vec::new();
    };
    let own = pascal_case(parts[0]);
    let prefixes = Vec::from_iter(parts[1..depth].iter().rev().map(|it| pascal_case(it)));
    // Folders that the name repeats count once: `base/BaseButton.vue`.
    let is_repeated = |&from: &usize| {
        let rest = own.strip_prefix(&prefixes[from..].concat());
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let kept = (0..prefixes.len()).find(is_repeated).unwrap_or(prefixes.len());
    let mut names = vec![prefixes[..kept].concat() + &own, own];
    names.dedup();
    let variants = FRAMEWORKS.vue.tag_prefixes.iter().map(|prefix| format!("{prefix}{}", names[0]));
    [Vec::from_iter(variants), names].concat()
}
