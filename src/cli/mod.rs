//! Arguments and the printing commands. Starts the explorer.

pub fn run() -> std::process::ExitCode {
    std::process::ExitCode::SUCCESS
}
