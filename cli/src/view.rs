#[derive(clap::Args)]
pub struct Options {}

pub fn view(_: &Options) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not built yet")
}

pub fn battle() -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not built yet")
}
