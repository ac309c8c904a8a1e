//! Checks edited shaders before they replace the built-in ones.

use shaderpact_guard::{Format, Guard, HostLanguage, Report};

/// The contract that this crate was compiled against, as the guard emits it.
const COMPILED_CONTRACT: &str = include_str!(concat!(env!("OUT_DIR"), "/contract.rs"));

/// The name and SPIR-V of each module of a shader tree that is safe to load. The tree has passed the guard, has the
/// contract that this crate was compiled against, and needs nothing that the renderer does not supply.
pub(crate) struct CheckedShaders(Vec<(String, Vec<u32>)>);

impl CheckedShaders {
    /// Compiles and checks the guard's tree, or gives the findings as text.
    pub fn new(guard: &Guard) -> Result<Self, String> {
        let describe = |report: &Report| report.render(Format::Human, guard.config().folder(), false);
        let interface = guard.interface().map_err(|report| describe(&report))?;
        let contract = guard.emit(&HostLanguage::Rust { plain_arrays: false }).map_err(|report| describe(&report))?;
        if let Some((now, then)) = code(&contract).zip(code(COMPILED_CONTRACT)).find(|(now, then)| now != then) {
            return Err(format!(
                "error: the contract is no longer the one that this program was compiled with; build it again
  compiled: {then}
  now:      {now}"
            ));
        }
        let unsupplied = interface.check_against(super::linked::supplies());
        if !unsupplied.passed() {
            return Err(describe(&unsupplied));
        }
        Ok(Self(interface.modules.into_iter().map(|module| (module.build, module.words)).collect()))
    }

    pub(super) fn into_modules(self) -> Vec<(String, Vec<u32>)> {
        self.0
    }
}

/// Returns the lines of code, followed by an end marker so that a shorter text also compares unequal.
fn code(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")).chain(["(the end)"])
}
