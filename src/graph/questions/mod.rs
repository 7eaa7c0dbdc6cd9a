//! The larger questions that people ask of a graph, answered once for the panes and the commands.
