//! Takes an [`Outline`] and yields a [`Unit`]: it names the functions and looks up the symbols.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::outline::{Definition, Outline, SymbolUse};
use crate::formats::unit::{INDIRECT, Unit, UnitCall, UnitFunction, abridged, joined};
use crate::graph::{Confidence, EdgeKind};

/// Every function repeats the names of the modules around it. Real ones come to under 200 bytes.
const MAX_MODULE_PATH_BYTES: usize = 1024;

pub(super) fn link(outline: Outline<'_>, mut unit: Unit) -> Result<Unit> {
    let packages = packages(&outline)?;
    let Outline { tables, functions, uses } = outline;
    // For each definition, its symbol table and its index in the unit.
    let mut defined = Vec::with_capacity(functions.len());
    for definition in functions {
        let table = definition.table;
        let function = definition.is_named.then(|| finish(definition, &packages[table]));
        defined.push(function.map(|function| (table, unit.add_function(function))));
    }
    let named = defined.iter().rev().flatten();
    let functions: FxHashMap<(usize, &str), usize> = named
        .map(|&(table, index)| ((table, unit.functions[index].name.as_str()), index))
        .collect();
    let modules: FxHashMap<(usize, &str), usize> = (tables.iter().enumerate())
        .filter_map(|(index, table)| Some(((table.parent?, table.name.as_deref()?), index)))
        .collect();

    let mut placeholders = Vec::new();
    let mut placeholder_indexes = FxHashMap::default();
    for symbol in &uses {
        let Some((table, caller)) = defined[symbol.caller] else { continue };
        // Lookup starts in the nearest symbol table and only ever descends.
        let found = symbol.path.split_last().and_then(|(name, path)| {
            let descend = |table, module: &_| modules.get(&(table, module)).copied();
            let table = path.iter().map(|module| &**module).try_fold(table, descend)?;
            functions.get(&(table, name)).copied()
        });
        let name = symbol.path.last().map_or(INDIRECT, |name| name);
        if let Some(callee) = found {
            unit.calls.push(call(symbol, caller, callee, Confidence::Exact));
        } else if symbol.expects_function && !name.is_empty() {
            let callee = *placeholder_indexes.entry(name).or_insert_with(|| {
                placeholders.push(UnitFunction::placeholder(name));
                unit.functions.len() + placeholders.len() - 1
            });
            unit.calls.push(call(symbol, caller, callee, Confidence::Unresolved));
        }
    }
    unit.functions.extend(placeholders);
    Ok(unit)
}

fn finish(definition: Definition, package: &str) -> UnitFunction {
    let mut function = definition.function;
    function.qualified = joined(package, &function.name);
    function.package = package.to_owned();
    function.end_line = function.end_line.max(function.line);
    function.details.pop();
    let is_hidden = |tag: &String| matches!(tag.as_str(), "private" | "nested" | "top-level");
    if !definition.has_body {
        function.tag("declaration");
    } else if !function.tags.iter().any(is_hidden) {
        function.tag(if function.name == "main" { "entry" } else { "exported" });
    }
    function
}

fn call(symbol: &SymbolUse<'_>, caller: usize, callee: usize, confidence: Confidence) -> UnitCall {
    let takes_address = matches!(symbol.op.rsplit('.').next(), Some("constant" | "addressof"));
    let separator = if symbol.attribute.is_empty() { "" } else { " " };
    UnitCall {
        caller,
        callee,
        line: symbol.line,
        byte_column: symbol.byte_column.try_into().unwrap_or(0),
        kind: if takes_address { EdgeKind::Reference } else { EdgeKind::Call },
        confidence,
        note: [&abridged(symbol.op), separator, &abridged(symbol.attribute)].concat(),
    }
}

/// The start of the qualified names in each symbol table, as short as tells them apart: a module
/// around the whole file adds nothing, and what has no name is `part2` or `module3`.
fn packages(outline: &Outline<'_>) -> Result<Vec<String>> {
    let tables = &outline.tables;
    let mut member_counts = vec![0; tables.len()];
    let mut has_named_module = vec![false; tables.len()];
    outline.functions.iter().for_each(|function| member_counts[function.table] += 1);
    for (parent, table) in tables.iter().filter_map(|table| Some((table.parent?, table))) {
        member_counts[parent] += 1;
        has_named_module[parent] |= table.name.is_some();
    }
    let is_used_part = |index: &usize| tables[*index].parent.is_none() && member_counts[*index] > 0;
    let is_split = (0..tables.len()).filter(is_used_part).count() > 1;

    let mut packages: Vec<String> = Vec::with_capacity(tables.len());
    let mut siblings_so_far: FxHashMap<Option<usize>, u32> = FxHashMap::default();
    for (index, table) in tables.iter().enumerate() {
        let ordinal = siblings_so_far.entry(table.parent).and_modify(|it| *it += 1).or_insert(1);
        let fills_part =
            |parent: usize| tables[parent].parent.is_none() && member_counts[parent] == 1;
        let package = match (table.parent, &table.name) {
            (None, _) if !is_split || fills_part(index) && has_named_module[index] => String::new(),
            (None, _) => format!("part{ordinal}"),
            (Some(parent), Some(name)) if is_split || !fills_part(parent) => {
                joined(&packages[parent], name)
            }
            (Some(parent), _) if fills_part(parent) => packages[parent].clone(),
            (Some(parent), _) => joined(&packages[parent], &format!("module{ordinal}")),
        };
        ensure!(
            package.len() <= MAX_MODULE_PATH_BYTES,
            "line {}: the names of nested modules are over the limit of {MAX_MODULE_PATH_BYTES} bytes",
            table.line
        );
        packages.push(package);
    }
    Ok(packages)
}
