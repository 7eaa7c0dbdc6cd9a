//! All that differs between operating systems.

pub mod files;
pub mod terminal;

/// The environment's variables that are text. Windows ignores the case of their names, and spells
/// one `Path`, so there all are put in capitals.
pub fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().filter_map(|(name, value)| {
        let name = if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        name.into_string().ok().zip(value.into_string().ok())
    })
}
