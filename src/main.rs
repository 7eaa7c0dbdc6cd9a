use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // SAFETY: nothing has been parsed yet, and there is no other thread.
    unsafe { callscope::lang::shared::syntax::use_fast_allocator() };
    callscope::cli::run()
}
