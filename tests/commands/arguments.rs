//! Help, and arguments that make no sense.

use crate::checkout::Checkout;

#[test]
fn help_man_page_completions_and_manual_know_every_command() {
    let checkout = Checkout::new(&[]);
    let help = checkout.answer("--help");
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"callees") && help.contains("Examples:"));

    let (man, completions) = (checkout.answer("man"), checkout.answer("completions fish"));
    let manual = include_str!("../../docs/commands.md");
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert!(man.contains(&format!("CALLSCOPE {}", command.to_uppercase())), "{command}");
        assert!(completions.contains(command), "{command}");
        assert!(manual.contains(&format!("callscope {command}")), "{command}");
        let help = checkout.answer(&format!("{command} --help"));
        let words = help.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(manual.contains(flag), "the manual lacks {flag}");
        }
    }
}

#[test]
fn a_bad_argument_is_status_2() {
    let checkout = Checkout::sketched("a > b");
    checkout.assert_fails("stats graph.json --target linux", 2, "OS/ARCH");
    checkout.assert_fails("stats graph.json --hide test", 2, "tests");
    checkout.assert_fails("export graph.json --depth 1", 2, "--root");
    checkout.assert_fails("impact graph.json", 2, "--since");
    checkout.assert_fails("--pick stats graph.json", 2, "put the command first");
}

#[test]
fn impact_outside_git_says_so() {
    let checkout = Checkout::new(&[("a.folded", "a;b 1\n")]);
    checkout.assert_fails("impact a.folded --since HEAD", 2, "not a git repository");
}
