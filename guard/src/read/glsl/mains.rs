//! The `main` functions of a file, which may hold one for each stage.

use std::collections::BTreeSet;

use shaderpact_contract::{Span, Stage};

use super::{GlslBuild, stage};
use crate::paths::name_of;
use crate::read::token::{self, Token};

impl GlslBuild {
    /// The other stages for which the file has a different `main`, selected by macros such as `GL_VERTEX_SHADER`.
    pub fn further_stages(&self) -> Vec<Stage> {
        let tokens = token::glsl(&self.preprocessed.sources[0]);
        let tested: BTreeSet<Stage> = tokens.iter().filter_map(|token| stage::of_macro(token.text)).collect();
        if tested.is_empty() || self.preprocessed.stage_pragma.is_some() {
            return Vec::new();
        }
        let mut mains = vec![self.main_positions()];
        let mut further = Vec::new();
        // An `#else` does not name its stage, so the two most common stages are tried as well.
        let implied = [Stage::Vertex, Stage::Fragment].into_iter().filter(|stage| !tested.contains(stage));
        for stage in tested.iter().copied().chain(implied).filter(|&stage| Some(stage) != self.stage) {
            let build = Self::new(&self.file, Some(stage), self.target, self.options.clone());
            let main = build.main_positions();
            if main.is_empty() || mains.contains(&main) {
                continue;
            }
            // A single `main` with a few lines for one stage may not be meant for an implied stage at all. Then it
            // counts only if it compiles as that stage.
            if tested.contains(&stage)
                || mains.iter().all(|known| known.first() != main.first())
                || build.compile().is_ok()
            {
                further.push(stage);
                mains.push(main);
            }
        }
        further
    }

    /// The file and offset of each token of `main`, from its name to its closing brace.
    fn main_positions(&self) -> Vec<(String, u32)> {
        let text = &self.preprocessed;
        let is_main = |pair: &[_]| text.text(&pair[0]) == "void" && text.text(&pair[1]) == "main";
        let Some(start) = text.tokens.windows(2).rposition(is_main) else { return Vec::new() };
        let place = |site: Span| (name_of(&text.sources[site.file as usize]).to_owned(), site.start);
        let mut places = Vec::new();
        let mut depth = 0;
        for token in &text.tokens[start + 1..] {
            places.push(place(token.site));
            match text.text(token) {
                "{" => depth += 1,
                "}" if depth == 1 => break,
                "}" => depth -= 1,
                _ => {}
            }
        }
        places
    }

    /// The offset of each `main` of the file that this build leaves in a dead branch.
    pub fn dead_mains(&self) -> BTreeSet<usize> {
        let source = &self.preprocessed.sources[0];
        if source.text().matches("main").nth(1).is_none() {
            return BTreeSet::new();
        }
        let tokens: Vec<Token> = token::glsl(source);
        let mains = tokens.windows(2).filter(|pair| pair[0].is("void") && pair[1].is("main"));
        let mut dead: BTreeSet<usize> = mains.map(|pair| pair[1].start).collect();
        for token in self.preprocessed.tokens.iter().filter(|token| token.span.file == 0) {
            dead.remove(&(token.span.start as usize));
        }
        dead
    }
}
