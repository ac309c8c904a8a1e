//! The contract and the macro against others: glslang, naga, rustc, g++ and a Vulkan device.

mod c_family;
mod compilers;
mod composites;
mod device;
mod glslang;
mod hosts;
mod libraries;
mod random;
mod round_trip;
mod user;

use std::io;
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::{Contract, Diagnostic, Files, Options, Source};

/// How many random cases a test tries: 400, unless `CONTRACT_CASES` says otherwise.
fn cases() -> u64 {
    std::env::var("CONTRACT_CASES").map_or(400, |count| count.parse().expect("CONTRACT_CASES is a number"))
}

struct Text(String);

impl Files for Text {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        Ok(Arc::new(Source::new(path, &self.0)))
    }
}

fn try_load(header: &str) -> (Contract, Vec<Diagnostic>) {
    Contract::load(&["header.glsl"], &Options { files: Arc::new(Text(header.to_owned())), ..Options::default() })
}

fn load(header: &str) -> Contract {
    let (contract, diagnostics) = try_load(header);
    assert!(diagnostics.is_empty(), "{}\nin\n{header}", diagnostics[0]);
    contract
}
