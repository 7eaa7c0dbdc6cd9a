//! Changes to a reopened graph, for a file that was edited.

use rustc_hash::FxHashSet;

use super::{Builder, FileId, FunctionId, Tags};

impl Builder {
    pub fn set_lines(&mut self, function: FunctionId, line: u32, end_line: u32) {
        let record = self.record(function);
        (record.line, record.end_line) = (line, end_line);
    }

    /// Also moves the end of the file's top level.
    pub fn set_line_count(&mut self, file: FileId, line_count: u32) {
        self.graph.files[file.index()].line_count = line_count;
        for record in self.graph.calls.node_weights_mut() {
            if record.file == file && record.tags & Tags::TOP_LEVEL.bits() != 0 {
                record.end_line = line_count;
            }
        }
    }

    /// Removes the sites that are written in `files`. Those that follow from a declaration stay, and
    /// move to the line that it is on now.
    pub fn withdraw_sites(&mut self, files: &[FileId]) {
        self.calls.retain_mut(|(_, callee, site)| {
            if !files.contains(&site.location.file) {
                return true;
            }
            site.location.line = self.graph.function(*callee).record.line;
            site.reason.follows_from_declarations()
        });
    }

    /// Those of `functions` that a site written in an earlier file than `file` leads to.
    pub fn called_before(
        &self,
        file: FileId,
        functions: &FxHashSet<FunctionId>,
    ) -> FxHashSet<FunctionId> {
        let earlier = self.calls.iter().filter(|(_, callee, site)| {
            site.location.file < file
                && !site.reason.follows_from_declarations()
                && functions.contains(callee)
        });
        earlier.map(|&(_, callee, _)| callee).collect()
    }
}
