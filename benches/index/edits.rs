//! The two kinds of edit: one that stays inside a body, and one that other files could see.

use std::path::PathBuf;
use std::{fs, io};

use callscope::graph::{Confidence, Edge, Graph};

pub struct Edits {
    path: PathBuf,
    lines: Vec<String>,
    /// Among the lines, a statement that is just a call, and the name of the function around it.
    call: usize,
    declaration: usize,
    name: String,
}

impl Edits {
    pub fn in_the_middle_of(graph: &Graph) -> Option<Edits> {
        let second_half = graph.all_edges().skip(graph.all_edges().len() / 2);
        let mut exact = second_half.filter(|edge| edge.confidence() == Confidence::Exact);
        exact.find_map(|edge| Edits::at(graph, edge))
    }

    fn at(graph: &Graph, edge: Edge<'_>) -> Option<Edits> {
        let (caller, site) = (graph.function(edge.caller), edge.sites[0].location);
        let declared =
            caller.location().filter(|it| it.file == site.file && it.line < site.line)?;
        let path = graph.absolute_path(site.file);
        let text = fs::read_to_string(&path).ok()?;
        let lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
        let (call, declaration) = (site.line as usize - 1, declared.line as usize - 1);
        let statement = lines.get(call)?.trim().trim_end_matches(';');
        let is_suitable = statement.starts_with(graph.function(edge.callee).name())
            && statement.ends_with(')')
            && lines[declaration].contains(caller.name());
        is_suitable.then(|| Edits { path, lines, call, declaration, name: caller.name().into() })
    }

    pub fn add_call(&mut self) -> io::Result<()> {
        self.lines.insert(self.call, self.lines[self.call].clone());
        fs::write(&self.path, self.lines.concat())
    }

    pub fn rename_function(&mut self) -> io::Result<()> {
        let line = &mut self.lines[self.declaration];
        *line = line.replacen(&self.name, &format!("{}2", self.name), 1);
        fs::write(&self.path, self.lines.concat())
    }
}
