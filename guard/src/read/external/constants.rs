//! Reads the constants and assertions of HLSL or Slang.
//!
//! Each constant is rewritten as equivalent GLSL, which the contract's reader then evaluates.

use std::collections::HashSet;
use std::ops::Range;

use shaderpact_contract::{
    Composite, Contract, Diagnostic, Location, Matrix, Options, Preprocessed, Skipped, Span, Token as Expanded, Type,
};

use super::build::ParsedSource;
use super::enums;
use super::items::{Item, ItemKind};
use crate::read::token::{Token, find_end, text_at, text_before};

/// The scalar types that GLSL spells alike.
const SCALARS: &str = "bool int uint float double int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t float16_t float32_t float64_t";
/// The component types whose vectors GLSL has too, each with GLSL's prefix for them.
const COMPONENTS: [(&str, &str); 5] = [("float", ""), ("double", "d"), ("int", "i"), ("uint", "u"), ("bool", "b")];

fn is_scalar(name: &str) -> bool {
    SCALARS.split(' ').any(|scalar| scalar == name)
}

/// The GLSL type whose constructor takes the same arguments. For a matrix that is the transpose, since HLSL lists rows.
fn glsl_type(name: &str) -> Option<String> {
    let is_size = |size: &u8| (b'2'..=b'4').contains(size);
    let composite = |(component, prefix): (&str, &str)| {
        let sizes = name.strip_prefix(component)?;
        match sizes.as_bytes() {
            [size] if is_size(size) => Some(format!("{prefix}vec{sizes}")),
            [rows, b'x', columns] if is_size(rows) && is_size(columns) && matches!(prefix, "" | "d") => {
                Some(format!("{prefix}mat{sizes}"))
            }
            _ => None,
        }
    };
    if is_scalar(name) { Some(name.to_owned()) } else { COMPONENTS.into_iter().find_map(composite) }
}

fn is_matrix(name: &str) -> bool {
    glsl_type(name).is_some_and(|ty| ty.contains("mat"))
}

pub(super) fn declared(text: &ParsedSource, options: &Options) -> (Contract, Vec<Diagnostic>) {
    let tokens = &text.scan.tokens;
    let mut rewriter = Rewriter { text, glsl: text.scan.preprocessed.clone() };
    rewriter.glsl.tokens.clear();
    rewriter.glsl.diagnostics.clear();
    let mut skipped = Vec::new();
    let mut matrices = HashSet::new();
    let mut composites: Vec<Range<Location>> = Vec::new();
    for item in text.items.iter().filter(|item| item.kind == ItemKind::Variable) {
        let has_modifier = |modifier| item.has_modifier(tokens, modifier);
        let is_specialized = has_modifier("constant_id") || has_modifier("SpecializationConstant");
        if !(has_modifier("static") && has_modifier("const") || is_specialized) {
            continue;
        }
        let ty = tokens[item.ty].text;
        let is_composite = !is_scalar(ty) || text_at(tokens, item.name + 1) == "[";
        if let Some(reason) = reason_to_skip(tokens, item, is_composite, &matrices) {
            let name = tokens[item.name].text.to_owned();
            skipped.push(Skipped { name, location: text.place(item.name), reason: reason.to_owned() });
            continue;
        }
        let names = rewriter.rewrite(item, is_specialized);
        matrices.extend(names.into_iter().map(|name| tokens[name].text).filter(|_| is_matrix(ty)));
        composites.extend(is_composite.then(|| text.place(item.ty)..text.place(item.range.end - 1)));
    }
    let (mut contract, mut diagnostics) = Contract::parse(&rewriter.glsl, options);
    // HLSL has many more ways to fill a vector or an array than GLSL. A constant that is not understood is left out
    // without an error.
    let is_in = |place: &Location, own: &Range<Location>| {
        place.file() == own.start.file() && (own.start.span.start..own.end.span.end).contains(&place.span.start)
    };
    diagnostics.retain(|fault| !composites.iter().any(|own| fault.location.as_ref().is_some_and(|at| is_in(at, own))));
    contract.composites.iter_mut().for_each(transpose);
    contract.skipped.extend(skipped);
    enums::add(text, &mut contract);
    // The first file is the prelude.
    contract.files.drain(..contract.files.len().min(1));
    (contract, diagnostics)
}

/// Why a constant cannot be rewritten, if it cannot.
fn reason_to_skip(tokens: &[Token], item: &Item, is_composite: bool, matrices: &HashSet<&str>) -> Option<&'static str> {
    let ty = tokens[item.ty].text;
    let rest = &tokens[item.name + 1..item.range.end];
    if item.has_modifier(tokens, "extern") {
        Some("its value is chosen when the module is linked")
    } else if glsl_type(ty).is_none() || item.name != item.ty + 1 {
        Some("GLSL has no such type")
    } else if !rest.iter().any(|token| token.is("=")) {
        Some("it has no value")
    } else if !means_the_same(rest, is_composite, matrices) || is_matrix(ty) && !lists_rows(rest) {
        Some("it computes with matrices, or compares vectors")
    } else {
        None
    }
}

/// Whether GLSL reads an initializer as HLSL does. The two differ on `*` of matrices and on `==` of vectors, so a
/// matrix may only be written out.
fn means_the_same(tokens: &[Token], is_composite: bool, matrices: &HashSet<&str>) -> bool {
    (0..tokens.len()).all(|at| match tokens[at].text {
        "==" | "!=" => !is_composite,
        name if is_matrix(name) => {
            let close = find_end(tokens, at + 2, &[]);
            matches!(text_before(tokens, at), "=" | "{" | ",")
                && text_at(tokens, at + 1) == "("
                && find_end(tokens, at + 2, &[","]) < close
                && matches!(text_at(tokens, close + 1), ";" | "," | "}")
        }
        name => !matrices.contains(name),
    })
}

/// Whether each matrix is given by a list or a constructor. A single number would fill the whole matrix in HLSL, but
/// only its diagonal in GLSL.
fn lists_rows(tokens: &[Token]) -> bool {
    tokens.windows(2).filter(|pair| pair[0].is("=")).all(|pair| pair[1].is("{") || is_matrix(pair[1].text))
}

/// Turns the matrices that GLSL has filled column by column into those that were written row by row.
fn transpose(composite: &mut Composite) {
    let mut ty = &mut composite.ty;
    while let Type::Array(array) = ty {
        ty = &mut array.element;
    }
    let Type::Matrix(matrix) = ty else { return };
    let rows = matrix.columns as usize;
    let columns = matrix.rows as usize;
    for values in composite.values.chunks_mut(rows * columns) {
        let by_rows = values.to_vec();
        values.iter_mut().enumerate().for_each(|(at, value)| *value = by_rows[at % rows * columns + at / rows]);
    }
    *matrix = Matrix { columns: matrix.rows, rows: matrix.columns, ..*matrix };
}

struct Rewriter<'a> {
    text: &'a ParsedSource<'a>,
    glsl: Preprocessed,
}

impl Rewriter<'_> {
    fn token(&self, index: usize) -> Expanded {
        self.text.scan.preprocessed.tokens[index]
    }

    fn write(&mut self, code: &str, site: Span) {
        let tokens = self.glsl.make_all(code, site);
        self.glsl.tokens.extend(tokens);
    }

    fn copy(&mut self, index: usize) {
        let own = self.text.scan.tokens[index].text;
        match glsl_type(own).filter(|ty| ty != own) {
            Some(ty) => self.write(&ty, self.token(index).site),
            None => self.glsl.tokens.push(self.token(index)),
        }
    }

    /// Writes `static const T a = x, b = y;` as `const T a = T(x), b = T(y);`, since HLSL converts any number to any
    /// other implicitly. Returns the indices of the declared names.
    fn rewrite(&mut self, item: &Item, is_specialized: bool) -> Vec<usize> {
        let tokens = &self.text.scan.tokens[..item.range.end];
        let ty = glsl_type(tokens[item.ty].text).unwrap_or_default();
        // The generated tokens take the place of the first one, since a declaration's comment is looked for above that.
        let first = self.token(item.range.start).site;
        if is_specialized {
            self.write("layout(constant_id =", first);
            match (item.range.start..item.ty).find(|&index| tokens[index].is("constant_id")) {
                Some(attribute) => self.expression(attribute + 2..find_end(tokens, attribute + 2, &[]).min(item.ty)),
                None => self.write("gl_ChosenByTheCompiler", first),
            }
            self.write(")", first);
        }
        self.write("const", first);
        self.copy(item.ty);
        let mut names = Vec::new();
        let mut name = item.name;
        while name < tokens.len() {
            let equals = find_end(tokens, name, &["=", ",", ";"]);
            let start = equals + 1;
            let end = find_end(tokens, start, &[",", ";"]);
            if text_at(tokens, equals) != "=" || start >= end || end >= tokens.len() {
                break;
            }
            (name..start).for_each(|index| self.copy(index));
            let converts = equals == name + 1 && !tokens[start].is("{");
            self.write(&if converts { format!("{ty}(") } else { String::new() }, self.token(start).site);
            self.expression(start..end);
            self.write(if converts { ")" } else { "" }, self.token(end - 1).site);
            self.copy(end);
            names.push(name);
            name = end + 1;
        }
        if self.glsl.tokens.last().is_some_and(|last| self.glsl.text(last) != ";") {
            self.write(";", first);
        }
        names
    }

    /// Copies an expression, and rewrites each cast `(T)x` as `T(x)`.
    fn expression(&mut self, range: Range<usize>) {
        let tokens = &self.text.scan.tokens;
        let mut casts: Vec<usize> = Vec::new();
        let mut index = range.start;
        while index < range.end {
            if is_cast(tokens, index) {
                self.copy(index + 1);
                self.copy(index);
                index += 3;
                casts.push(end_of_operand(tokens, index));
                continue;
            }
            self.copy(index);
            index += 1;
            while casts.pop_if(|end| *end <= index).is_some() {
                self.write(")", self.token(index - 1).site);
            }
        }
    }
}

fn is_cast(tokens: &[Token], at: usize) -> bool {
    text_at(tokens, at) == "(" && glsl_type(text_at(tokens, at + 1)).is_some() && text_at(tokens, at + 2) == ")"
}

/// The index just past the operand of a cast. An operand is any signs and further casts, then a number, a name, a call
/// or a parenthesised expression, and then any indices and swizzles.
fn end_of_operand(tokens: &[Token], mut at: usize) -> usize {
    while is_cast(tokens, at) || matches!(text_at(tokens, at), "-" | "+" | "~" | "!") {
        at += if is_cast(tokens, at) { 3 } else { 1 };
    }
    at += usize::from(text_at(tokens, at) != "(");
    loop {
        at = match text_at(tokens, at) {
            "(" | "[" => find_end(tokens, at + 1, &[]) + 1,
            "." => at + 2,
            _ => return at,
        };
    }
}
