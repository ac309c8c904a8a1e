//! Splits CodeView's qualified names, and drops the parts that compilers generate.

use crate::read::debug::search::{name_parts, qualified};

pub struct Name {
    pub scope: String,
    /// The last part, which is empty for an unnamed type.
    pub own: String,
    pub is_closure: bool,
}

impl Name {
    pub fn new(recorded: &str) -> Self {
        let mut parts = name_parts(recorded);
        let last = parts.pop().unwrap_or_default();
        // MSVC quotes a function together with its own scope.
        let unquoted = parts.into_iter().flat_map(|part| {
            part.strip_prefix('`').and_then(|part| part.strip_suffix('\'')).map_or_else(|| vec![part], name_parts)
        });
        let scope: Vec<&str> = unquoted.map(as_written).filter(|part| !part.is_empty()).collect();
        Self { scope: scope.join("::"), own: as_written(last).to_owned(), is_closure: last.starts_with("<lambda") }
    }

    pub fn qualified(&self) -> String {
        qualified(&self.scope, &self.own)
    }
}

/// One part of a name as the source writes it. It is empty if the compiler generated it.
fn as_written(part: &str) -> &str {
    if let Some(declarator) = part.strip_prefix("<unnamed-type-").and_then(|rest| rest.strip_suffix('>')) {
        return if declarator.starts_with('$') { "" } else { declarator };
    }
    let is_block = part.strip_prefix("__l").unwrap_or(part).bytes().all(|byte| byte.is_ascii_digit());
    let prefixes = ["<", "?A0x", "__unnamed", "anonymous namespace", "anonymous-namespace"];
    if is_block || prefixes.iter().any(|prefix| part.starts_with(prefix)) { "" } else { part }
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn the_parts_that_msvc_and_clang_generate_are_dropped() {
        for (recorded, scope, own) in [
            ("gfx::Pool<gfx::Light,4>::Slot", "gfx::Pool<gfx::Light,4>", "Slot"),
            ("`anonymous namespace'::Push", "", "Push"),
            ("gfx::`anonymous-namespace'::Push", "gfx", "Push"),
            ("Pass::draw::__l2::Push", "Pass::draw", "Push"),
            ("`Pass::draw'::`2'::Push", "Pass::draw", "Push"),
            ("Pass::operator<<::Push", "Pass::operator<<", "Push"),
            ("Sample::<unnamed-type-uniforms>", "Sample", "uniforms"),
            ("Sample::<unnamed-tag>", "Sample", ""),
        ] {
            let name = Name::new(recorded);
            assert_eq!([name.scope, name.own], [scope, own], "{recorded}");
        }
    }
}
