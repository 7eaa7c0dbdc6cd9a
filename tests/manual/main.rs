//! Checks the manual: its examples print what it says they print, and its links lead somewhere.
//!
//! | A fence that opens with | Is |
//! | --- | --- |
//! | `go cart/cart.go` | An example file, at that path |
//! | `console` | Commands for `sh`, each after `$ ` and followed by its exact output |
//! | Anything else | Not run |
//!
//! Each `##` heading starts a new folder, in which that section's files are written and its
//! commands are run. For the guide, the folder starts as a copy of the crate that it explores. The
//! output is stdout and stderr together, and the exit status is ignored. A command goes on to the
//! next line if it ends with `\`.
//!
//! `UPDATE_MANUAL=1 cargo test --test manual` writes the real outputs into the pages.

mod examples;
mod guide;
mod links;
mod page;
mod sandbox;
