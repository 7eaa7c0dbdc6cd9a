//! What macros and the names of folders say of a platform.

use crate::facts::Name;
use crate::semantics::Platform;

/// Starts the condition of the files in an architecture's folder.
const ARCHITECTURE: &str = "arch/";
/// The condition of x86's 16-bit boot code, which is no target's.
pub const CODE_16: &str = ".code16";

/// When the file at `path`, which is from the root, is compiled. It may be for an `architecture`.
pub fn condition_of_path(path: &str, architecture: Name) -> Name {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = file.split('.').next().unwrap_or(file).trim_end_matches("_test");
    let ending = stem.rsplit_once(['_', '-']).map(|(_, ending)| ending);
    // `include/linux` and the like are named for their project.
    let is_plain = |folder: &&str| !folders.contains("include") || folder.starts_with("win");
    // `freebsd.c` and `linux-core.c` count too, but `win_main.c` may be about a window.
    let is_clear = |word: &&str| !matches!(*word, "win" | "windows" | "apple" | "unix" | "posix");
    let start = stem.split(['_', '-']).next().filter(is_clear);
    let mut words = ending.into_iter().chain(start).chain(folders.rsplit('/').filter(is_plain));
    let system = words.find_map(|word| {
        Some(match word {
            "win32" | "windows" | "win" | "w32" => "_WIN32",
            "unix" | "posix" => "!_WIN32",
            "linux" => "__linux__",
            "darwin" | "macos" | "osx" | "apple" => "__APPLE__",
            "freebsd" => "__FreeBSD__",
            "netbsd" => "__NetBSD__",
            "openbsd" => "__OpenBSD__",
            "android" => "__ANDROID__",
            _ => return None,
        })
    });
    let architecture = (!architecture.is_empty()).then(|| format!("{ARCHITECTURE}{architecture}"));
    Name::new(&architecture.unwrap_or_default()).and(system.unwrap_or_default())
}

/// Whether a folder's or a macro's `name` for an architecture covers `arch`.
pub fn is_architecture(name: &str, arch: &str) -> bool {
    match name {
        "x86" => matches!(arch, "amd64" | "386"),
        "powerpc" | "ppc" => arch.starts_with("ppc"),
        "mips" | "s390" | "sparc" => arch.starts_with(name),
        _ => Platform::usual_name(name) == arch,
    }
}

pub fn holds(atom: &str, platform: Platform<'_>) -> Option<bool> {
    let Platform { os, arch } = platform;
    if let Some(name) = atom.strip_prefix(ARCHITECTURE).or(architecture_of_option(atom)) {
        return Some(is_architecture(name, arch));
    }
    let bare = atom.trim_matches('_');
    Some(match bare {
        CODE_16 => false,
        "WIN32" | "WIN64" | "WINDOWS" => os == "windows",
        "MSC_VER" | "MINGW32" | "MINGW64" | "CYGWIN" if os != "windows" => false,
        "linux" | "gnu_linux" => matches!(os, "linux" | "android"),
        "unix" => platform.is_unix(),
        "APPLE" | "MACH" => matches!(os, "darwin" | "ios"),
        "FreeBSD" | "OpenBSD" | "NetBSD" | "DragonFly" | "ANDROID" | "AIX" => {
            bare.eq_ignore_ascii_case(os)
        }
        "sun" => matches!(os, "solaris" | "illumos"),
        "EMSCRIPTEN" | "wasm" => arch == "wasm",
        "M_X64" | "M_AMD64" => arch == "amd64" && os == "windows",
        "x86_64" | "amd64" | "i386" | "aarch64" | "arm" | "riscv" | "powerpc" | "powerpc64"
        | "mips" | "s390" | "s390x" | "sparc" | "loongarch" => is_architecture(bare, arch),
        "LP64" => platform.pointer_bits() == 64 && os != "windows",
        // A project's own name for a system: `GIT_WIN32`, `OS_POSIX`.
        _ => match bare.rsplit_once('_')? {
            (owner, _)
                if owner.split('_').any(|it| matches!(it, "NO" | "NOT" | "HAVE" | "USE")) =>
            {
                return None;
            }
            (owner, "WIN32" | "WINDOWS") if !owner.contains(' ') => os == "windows",
            (owner, "WIN") if owner.ends_with("OS") => os == "windows",
            (owner, "POSIX") if owner.ends_with("OS") || owner.ends_with("PLATFORM") => {
                platform.is_unix()
            }
            _ => return None,
        },
    })
}

/// The architecture that a project's own macro stands for: `CONFIG_ARM64`, `ARCH_X86`.
pub fn architecture_of_option(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("CONFIG_").or(name.strip_prefix("ARCH_"))? {
        "X86" => "x86",
        "X86_64" => "amd64",
        "X86_32" => "386",
        "ARM" => "arm",
        "ARM64" | "AARCH64" => "arm64",
        "LOONGARCH" => "loong64",
        "MIPS" => "mips",
        "PPC" => "ppc",
        "RISCV" => "riscv64",
        "S390" => "s390",
        "SPARC" => "sparc",
        _ => return None,
    })
}

/// Our name for the first architecture that `name` covers.
pub fn architecture_named(name: &str) -> Option<&'static str> {
    let all = || Platform::ARCHITECTURES.iter().copied();
    all().find(|it| *it == name).or_else(|| all().find(|it| is_architecture(name, it)))
}
