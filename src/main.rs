use std::process::ExitCode;

fn main() -> color_eyre::Result<ExitCode> {
    color_eyre::config::HookBuilder::new()
        .panic_section("This is a bug in buffon. Please report it, with the command that you ran.")
        .display_env_section(false)
        .install()?;
    Ok(buffon::cli::main())
}
