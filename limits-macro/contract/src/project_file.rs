//! The keys of `guard.toml` that say what the contract is. The guard and `limits!` both read them here.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml_parser::decoder::ScalarKind;
use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{ParseError, Span};

use crate::enums::is_name;
use crate::{Diagnostic, DiagnosticKind, Location, Source};

const MAX_DEPTH: u32 = 80;

/// `contract`, `include` and `defines` of a `guard.toml`. Its paths start from the file's folder.
///
/// ```
/// # use shaderpact_contract::*;
/// let file = Source::new("guard.toml", "contract = ['shaders/limits.glsl']\n[defines]\nTAPS = 0x10");
/// let settings = ContractSettings::parse(&file.into())?;
/// assert_eq!((&*settings.headers[0].0, &*settings.defines[0].1), ("shaders/limits.glsl", "16"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ContractSettings {
    /// The files of the contract, with forward slashes, each with the place that names it.
    pub headers: Vec<(String, Location)>,
    /// The folders that `#include` searches, in the same form.
    pub include: Vec<(String, Location)>,
    /// The name and the replacement of each macro, ordered by name.
    pub defines: Vec<(String, String)>,
}

/// The value that a configuration gives a macro.
#[derive(Clone, Copy, Debug)]
pub enum DefineValue<'a> {
    /// Any text of one line.
    Text(&'a str),
    /// A whole number.
    Integer(i64),
    /// A floating-point number. It is written with a decimal point even if it is whole.
    Float(f64),
    /// A boolean, which is written as 1 or 0.
    Bool(bool),
    /// A list, a table or a date, which no macro can be.
    Other,
}

impl DefineValue<'_> {
    /// The name and the replacement of the macro, or what is wrong with either. `name` may have parameters, as in
    /// `SQUARE(x)`.
    pub fn define(self, name: &str) -> Result<(String, String), String> {
        let replacement = match self {
            Self::Text(text) => text.to_owned(),
            Self::Integer(number) => number.to_string(),
            Self::Float(number) if number.fract() == 0.0 => format!("{number}.0"),
            Self::Float(number) => number.to_string(),
            Self::Bool(truth) => u8::from(truth).to_string(),
            Self::Other => return Err(format!("the value of `{name}` must be a string, a number or a boolean")),
        };
        let are_parameters = |rest: &str| {
            let list = rest.strip_suffix(')').map(str::trim);
            list.is_some_and(|list| list.is_empty() || list.split(',').map(str::trim).all(is_name))
        };
        if !name.split_once('(').map_or(is_name(name), |(head, rest)| is_name(head) && are_parameters(rest)) {
            Err(format!("`{name}` cannot be the name of a macro"))
        } else if replacement.contains(['\n', '\r', '\0']) || replacement.ends_with('\\') {
            Err(format!("the value of `{name}` must be one line"))
        } else {
            Ok((name.to_owned(), replacement))
        }
    }
}

impl ContractSettings {
    /// Reads the three keys. The rest of the file need only be valid TOML, since the guard checks it.
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let text = toml_parser::Source::new(source.text());
        let mut events: Vec<Event> = Vec::new();
        let mut error = None;
        let mut collect = |event| events.push(event);
        let mut validated = ValidateWhitespace::new(&mut collect, text);
        parse_document(&text.lex().into_vec(), &mut RecursionGuard::new(&mut validated, MAX_DEPTH), &mut error);
        let mut reader = Reader { source, settings: Self::default(), defines: BTreeMap::new() };
        reader.check_syntax(error)?;
        reader.read(&events)?;
        Ok(Self { defines: reader.defines.into_iter().collect(), ..reader.settings })
    }
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    settings: ContractSettings,
    defines: BTreeMap<String, String>,
}

impl Reader<'_> {
    fn read(&mut self, events: &[Event]) -> Result<(), Diagnostic> {
        // The keys that lead to the current value, with an empty key for each array.
        let mut path: Vec<String> = Vec::new();
        // The length of `path` inside the current table, and inside each array or inline table that is still open.
        let mut open = vec![0];
        for event in events {
            let Some(raw) = toml_parser::Source::new(self.source.text()).get(event) else { continue };
            let mut decoded = String::new();
            let mut error = None;
            // A list or a table is checked where it opens, since it may be empty.
            let is_misplaced = match (event.kind(), &path[..]) {
                (EventKind::ArrayOpen, [key]) => key == "defines",
                (EventKind::InlineTableOpen | EventKind::StdTableClose, [key]) => key != "defines",
                (EventKind::ArrayOpen | EventKind::InlineTableOpen, _) => true,
                (kind, _) => matches!(kind, EventKind::StdTableClose | EventKind::ArrayTableClose),
            };
            if is_misplaced {
                self.value(&path, DefineValue::Other, event.span())?;
            }
            match event.kind() {
                EventKind::StdTableOpen | EventKind::ArrayTableOpen => path.clear(),
                EventKind::StdTableClose | EventKind::ArrayTableClose => open = vec![path.len()],
                EventKind::SimpleKey => {
                    raw.decode_key(&mut decoded, &mut error);
                    path.push(decoded);
                }
                EventKind::InlineTableOpen => open.push(path.len()),
                EventKind::ArrayOpen => {
                    path.push(String::new());
                    open.push(path.len());
                }
                EventKind::InlineTableClose | EventKind::ArrayClose => {
                    open.pop();
                    path.truncate(open.last().copied().unwrap_or(0));
                }
                EventKind::Scalar => {
                    let kind = raw.decode_scalar(&mut decoded, &mut error);
                    self.check_syntax(error.take())?;
                    self.value(&path, value_of(kind, &decoded), event.span())?;
                    path.truncate(open.last().copied().unwrap_or(0));
                }
                _ => {}
            }
            self.check_syntax(error)?;
        }
        Ok(())
    }

    fn value(&mut self, path: &[String], value: DefineValue, span: Span) -> Result<(), Diagnostic> {
        self.add(path, value, self.place(span)).map_err(|message| self.fault(message, span))
    }

    fn add(&mut self, path: &[String], value: DefineValue, location: Location) -> Result<(), String> {
        let Some((key, rest)) = path.split_first() else { return Ok(()) };
        let list = match (&**key, rest) {
            ("contract", _) => &mut self.settings.headers,
            ("include", _) => &mut self.settings.include,
            ("defines", []) => return Err("`defines` must be a table".to_owned()),
            ("defines", [name, deeper @ ..]) => {
                let (name, replacement) = if deeper.is_empty() { value } else { DefineValue::Other }.define(name)?;
                self.defines.insert(name, replacement);
                return Ok(());
            }
            _ => return Ok(()),
        };
        match (rest, value) {
            ([array], DefineValue::Text(text)) if array.is_empty() => list.push((text.replace('\\', "/"), location)),
            _ => return Err(format!("`{key}` must be a list of paths in quotes")),
        }
        Ok(())
    }

    fn check_syntax(&self, error: Option<ParseError>) -> Result<(), Diagnostic> {
        let Some(error) = error else { return Ok(()) };
        Err(self.fault(error.description().to_owned(), error.unexpected().or(error.context()).unwrap_or_default()))
    }

    fn fault(&self, message: String, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Syntax, message, self.place(span))
    }

    fn place(&self, span: Span) -> Location {
        let text = self.source.text();
        let span = text.floor_char_boundary(span.start())..text.ceil_char_boundary(span.end());
        Location { source: Arc::clone(self.source), span }
    }
}

fn value_of(kind: ScalarKind, decoded: &str) -> DefineValue<'_> {
    match kind {
        ScalarKind::String => DefineValue::Text(decoded),
        ScalarKind::Boolean(truth) => DefineValue::Bool(truth),
        ScalarKind::Float => decoded.parse().map_or(DefineValue::Other, DefineValue::Float),
        ScalarKind::Integer(radix) => {
            i64::from_str_radix(decoded, radix.value()).map_or(DefineValue::Other, DefineValue::Integer)
        }
        ScalarKind::DateTime => DefineValue::Other,
    }
}
