//! The one table of all that a key can do. It feeds dispatch, the footer, help, the palette and
//! the check on the manual. The default keys are in `assets/config.toml`.

macro_rules! actions {
    ($($group:ident $title:literal { $($action:ident $name:literal $description:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Action {
            $($(#[doc = $description] $action,)*)*
        }

        /// A section of the help.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Group {
            $($group,)*
        }

        impl Action {
            pub const ALL: &[Action] = &[$($(Action::$action,)*)*];

            /// What a config file calls it.
            pub fn name(self) -> &'static str {
                match self { $($(Action::$action => $name,)*)* }
            }

            pub fn description(self) -> &'static str {
                match self { $($(Action::$action => $description,)*)* }
            }

            pub fn group(self) -> Group {
                match self { $($(Action::$action => Group::$group,)*)* }
            }
        }

        impl Group {
            pub const ALL: &[Group] = &[$(Group::$group),*];

            pub fn title(self) -> &'static str {
                match self { $(Group::$group => $title,)* }
            }
        }
    };
}

actions! {
    Tree "Walking the tree" {
        Open "open" "Open the row or go into it; in the source, next name",
        Close "close" "Close the row or climb; in the source, previous name",
        Toggle "toggle" "Open or close the row",
        OpenLevel "open-level" "Open one more level under the row",
        FoldAll "fold-all" "Fold everything",
        Accept "accept" "Go to the tree; re-root, follow the name, or pick",
        ReRoot "re-root" "Make the row the root",
        Flip "flip" "Flip between callees and callers at the row",
        NextSite "next-site" "Next call site",
        PreviousSite "previous-site" "Previous call site",
        NextVariant "next-variant" "Next variant of the function",
        Back "back" "Back to the previous tree",
        Forward "forward" "Forward again",
        FindRow "find-row" "Find a row in the open tree",
        FindNext "find-next" "Next row found",
        FindPrevious "find-previous" "Previous row found",
    }
    General "General" {
        Search "search" "Search for a function or another symbol",
        Palette "palette" "Search the actions",
        Help "help" "Show the keys",
        NextPane "next-pane" "Next pane",
        PreviousPane "previous-pane" "Previous pane",
        Zoom "zoom" "Zoom the pane, or show all panes",
        Cancel "cancel" "Cancel or close; never quits",
        Reload "reload" "Reload changed files",
        Repaint "repaint" "Repaint the screen",
        Suspend "suspend" "Suspend to the shell",
        Quit "quit" "Quit, or close what is on top",
        Interrupt "interrupt" "Quit at once",
    }
    Source "Source" {
        ToggleDefinition "toggle-definition" "Show the call site or the definition",
        ScrollSourceDown "scroll-source-down" "Scroll the source down",
        ScrollSourceUp "scroll-source-up" "Scroll the source up",
        Edit "edit" "Open the line in your editor",
    }
    Questions "Questions" {
        Mark "mark" "Mark the function as one end of a path",
        Paths "paths" "Paths from the mark, or from entry points",
        AvoidStep "avoid-step" "Find the paths again, not through this step",
        Reach "reach" "Keep the branches that reach a pattern",
        Data "data" "What the function reads and writes",
        Impact "impact" "Changes since a git revision, and their impact",
        Cycles "cycles" "List recursion",
        Unused "unused" "List unused functions",
        Overview "overview" "Overview of the whole graph",
        Map "map" "Map of callers and callees",
        Packages "packages" "Which package calls which",
        Flame "flame" "Flame graph of the profile",
        SortByCost "sort-by-cost" "Sort by profile cost, or as before",
        HottestPath "hottest-path" "Open the hottest path in the profile",
    }
    Noise "Less noise" {
        HideTests "hide-tests" "Hide or show tests",
        HideExternals "hide-externals" "Hide or show external functions",
        HideGenerated "hide-generated" "Hide or show generated code",
        HideReferences "hide-references" "Hide or show references",
        HideDoubtful "hide-doubtful" "Hide or show doubtful calls",
        HideImplicit "hide-implicit" "Hide or show calls that nobody wrote",
        MuteFunction "mute-function" "Mute the function everywhere",
        MutePackage "mute-package" "Mute its package everywhere",
        ShowEverything "show-everything" "Show all that is hidden or muted",
    }
    Saving "Taking it along" {
        CopyRow "copy-row" "Copy the row's name and place",
        CopyTree "copy-tree" "Copy the open tree",
        CopyPath "copy-path" "Copy the path from the root to the row",
        Bookmark "bookmark" "Bookmark the function, or forget it",
        Bookmarks "bookmarks" "List the bookmarks",
    }
    Moving "Moving in any list" {
        MoveDown "move-down" "Down",
        MoveUp "move-up" "Up",
        MoveToFirst "move-to-first" "To the first row",
        MoveToLast "move-to-last" "To the last row",
        HalfPageDown "half-page-down" "Half a page down",
        HalfPageUp "half-page-up" "Half a page up",
        PageDown "page-down" "A page down",
        PageUp "page-up" "A page up",
    }
    Typing "While typing" {
        CursorLeft "cursor-left" "Back a character",
        CursorRight "cursor-right" "Forward a character",
        WordLeft "word-left" "Back a word",
        WordRight "word-right" "Forward a word",
        LineStart "line-start" "To the start",
        LineEnd "line-end" "To the end",
        DeleteLeft "delete-left" "Delete the character before",
        DeleteRight "delete-right" "Delete the character after",
        DeleteWordLeft "delete-word-left" "Delete the word before",
        DeleteWordRight "delete-word-right" "Delete the word after",
        DeleteToStart "delete-to-start" "Delete to the start",
        DeleteToEnd "delete-to-end" "Delete to the end",
    }
}

impl Action {
    /// Whether it edits a line of text. Such an action may share a key with one that does not.
    pub fn is_for_typing(self) -> bool {
        self.group() == Group::Typing
    }
}
