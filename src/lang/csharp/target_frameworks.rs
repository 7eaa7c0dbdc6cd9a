//! The symbols that a target framework defines: `net8.0` has `NET`, `NET8_0` and `NET6_0_OR_GREATER`.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Framework,
    Standard,
    Core,
}

/// Whether `framework` defines `symbol`. It is not known for one such as `$(Targets)`.
pub fn defines(framework: &str, symbol: &str) -> Option<bool> {
    let (name, platform) = framework.split_once('-').unwrap_or((framework, ""));
    if !is_symbol(symbol) {
        let system = platform.trim_end_matches(|it: char| !it.is_alphabetic());
        return Some(system.eq_ignore_ascii_case(symbol));
    }
    let (line, version) = parse(name)?;
    let (wanted, takes_later) =
        symbol.strip_suffix("_OR_GREATER").map_or((symbol, false), |it| (it, true));
    Some(match wanted {
        "NETFRAMEWORK" => line == Line::Framework,
        "NET" => line == Line::Core && version >= vec![5],
        _ => {
            let (wanted_line, least) = parse(&wanted.to_lowercase().replace('_', "."))?;
            line == wanted_line
                && (least.is_empty() || version == least || takes_later && version > least)
        }
    })
}

pub fn is_symbol(symbol: &str) -> bool {
    let name =
        symbol.trim_end_matches("_OR_GREATER").trim_end_matches(|it: char| !it.is_alphabetic());
    matches!(name, "NET" | "NETCOREAPP" | "NETSTANDARD" | "NETFRAMEWORK")
}

/// The .NET Framework's versions have no dots: `net472`.
fn parse(name: &str) -> Option<(Line, Vec<u32>)> {
    let (prefix, version) =
        name.split_at(name.find(|it: char| it.is_ascii_digit()).unwrap_or(name.len()));
    let dotted = || version.split_terminator('.').map(|it| it.parse().ok()).collect::<Option<_>>();
    Some(match prefix {
        "netstandard" => (Line::Standard, dotted()?),
        "netcoreapp" => (Line::Core, dotted()?),
        "net" if version.contains('.') => (Line::Core, dotted()?),
        "net" => (Line::Framework, version.chars().filter_map(|it| it.to_digit(10)).collect()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_framework_defines_its_own_line_up_to_its_version() {
        let symbols = "NET NETCOREAPP NETSTANDARD NETFRAMEWORK NET8_0 NET6_0_OR_GREATER \
                       NET10_0_OR_GREATER \
                       NETCOREAPP3_1_OR_GREATER NET462_OR_GREATER NET48 NETSTANDARD2_0 WINDOWS";
        let defined = |framework| {
            let all = symbols.split(' ').filter(|it| defines(framework, it) == Some(true));
            Vec::from_iter(all).join(" ")
        };
        assert_eq!(
            defined("net8.0-windows"),
            "NET NETCOREAPP NET8_0 NET6_0_OR_GREATER NETCOREAPP3_1_OR_GREATER WINDOWS"
        );
        assert_eq!(defined("net472"), "NETFRAMEWORK NET462_OR_GREATER");
        assert_eq!(defined("netstandard2.0"), "NETSTANDARD NETSTANDARD2_0");
        assert_eq!(defines("$(targets)", "NET"), None);
    }
}
