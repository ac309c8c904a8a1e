//! The JSON schema of `guard.toml` agrees with the configuration's parser, as the parser's own errors show.

use serde_json::{Map, Value, json};
use shaderpact_guard::Config;

use crate::support::Sandbox;

/// Puts a value in its place in a whole document.
type Place<'a> = &'a dyn Fn(Value) -> Value;

/// The parser's error for a document, which is empty if there is none.
fn parse_error(tree: &Sandbox, document: Value) -> String {
    tree.write("guard.toml", toml::to_string(&document).unwrap());
    Config::load(tree.path("guard.toml")).err().map(|error| error.message).unwrap_or_default()
}

/// Whether an error is about the form of a value, and not about what it means.
fn is_about_form(error: &str) -> bool {
    ["invalid type", "invalid length", "unknown", "missing field", "must be a ", "the number of a set"]
        .iter()
        .any(|words| error.contains(words))
}

/// The words in backticks after the first, as in "unknown field `a`, expected `b` or `c`".
fn expected_words(error: &str) -> Vec<&str> {
    let mut words: Vec<&str> = error.split('`').skip(3).step_by(2).collect();
    words.sort_unstable();
    words
}

fn strings(list: &Value) -> Vec<&str> {
    let mut strings: Vec<&str> = match list {
        Value::Object(map) => map.keys().map(String::as_str).collect(),
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    };
    strings.sort_unstable();
    strings
}

fn sample_of(schema: &Value, ty: &str) -> Value {
    match ty {
        "string" => json!("a"),
        "integer" => json!(1),
        "number" => json!(0.5),
        "boolean" => json!(true),
        "array" => json!(vec![sample(&schema["items"]); schema["minItems"].as_u64().unwrap_or(1) as usize]),
        _ => {
            let required = strings(&schema["required"]).into_iter();
            Value::Object(
                required.map(|key| (key.to_owned(), sample(&schema["properties"][key]))).collect::<Map<_, _>>(),
            )
        }
    }
}

/// The smallest value that a schema allows.
fn sample(schema: &Value) -> Value {
    schema["enum"].get(0).cloned().unwrap_or_else(|| sample_of(schema, strings(&schema["type"])[0]))
}

fn compare(tree: &Sandbox, schema: &Value, place: Place) {
    let error_for = |value| parse_error(tree, place(value));
    let with = |key: &str, value| {
        let mut table = sample(schema);
        table[key] = value;
        table
    };
    if schema["enum"].is_array() {
        return assert_eq!(expected_words(&error_for(json!("?"))), strings(&schema["enum"]));
    }
    for ty in strings(&schema["type"]) {
        let error = error_for(sample_of(schema, ty));
        assert!(!is_about_form(&error), "{} is refused: {error}", place(sample_of(schema, ty)));
    }
    if let Some(properties) = schema["properties"].as_object() {
        assert_eq!(expected_words(&error_for(with("?", json!(1)))), strings(&schema["properties"]));
        for key in strings(&schema["required"]) {
            let mut table = sample(schema);
            table.as_object_mut().unwrap().remove(key);
            assert!(error_for(table).contains("missing field"), "`{key}` is not required");
        }
        for (key, property) in properties {
            assert!(property["description"].is_string(), "`{key}` has no description");
            compare(tree, property, &|value| place(with(key, value)));
        }
    } else if schema["additionalProperties"].is_object() {
        compare(tree, &schema["additionalProperties"], &|value| place(with("a", value)));
    } else if let Value::Array(items) = sample(schema) {
        compare(tree, &schema["items"], &|value| place(json!(vec![value; items.len()])));
    }
}

#[test]
fn the_schema_has_every_key_value_and_type_that_the_reader_has_and_no_other() {
    let tree = Sandbox::empty();
    let (status, schema) = tree.run(&["print", "schema"]);
    assert_eq!(status, 0);
    compare(&tree, &serde_json::from_str(&schema).unwrap(), &|document| document);
}
