//! Turns users' names into identifiers that every host language takes.

pub(crate) use shaderpact_contract::emit::names::Names;
use shaderpact_contract::emit::names::{capitalized, snake_case};

/// Lower-case ASCII words joined by single underscores, which start with a letter: `sky-Tint` becomes `sky_tint`.
///
/// A letter outside ASCII becomes its code point, so that names in other scripts stay apart. Keywords are left to the
/// generators. An empty name gives `fallback`.
pub(crate) fn snake(name: &str, fallback: &str) -> String {
    let joined = words(&snake_case(&ascii(name))).collect::<Vec<_>>().join("_");
    match joined.chars().next() {
        None => fallback.to_owned(),
        Some('0'..='9') => format!("{fallback}_{joined}"),
        Some(_) => joined,
    }
}

/// A type's name: `sky_tint` becomes `SkyTint`, and `CameraUBO` stays.
pub(crate) fn camel(name: &str, fallback: &str) -> String {
    let joined: String = words(&ascii(name)).map(capitalized).collect();
    match joined.chars().next() {
        None | Some('0'..='9') => format!("{fallback}{joined}"),
        Some(_) if joined == "Self" => format!("{joined}{fallback}"),
        Some(_) => joined,
    }
}

/// The name itself if it is an ASCII identifier, and else its [`snake`] form.
pub(crate) fn identifier(name: &str, fallback: &str) -> String {
    let is_plain = ascii(name) == name && name.starts_with(|c: char| !c.is_ascii_digit());
    if is_plain { name.to_owned() } else { snake(name, fallback) }
}

/// Takes the first free one of `Name`, `Name2`, `Name3` and so on.
pub(crate) fn take_camel(names: &mut Names, wanted: &str) -> String {
    loop {
        let taken = names.take(wanted);
        let joined = taken.replace('_', "");
        if joined == taken || names.take(&joined) == joined {
            return joined;
        }
    }
}

/// A distinct type name for each of some names.
pub(crate) fn type_names<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = Names::default();
    names.map(|name| take_camel(&mut taken, &camel(name, "Type"))).collect()
}

fn ascii(name: &str) -> String {
    let spelled = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_alphanumeric() => format!("u{:x}", u32::from(c)),
        _ => "_".to_owned(),
    };
    name.chars().map(spelled).collect()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split('_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_an_identifier() {
        let cases = [
            ("skyTint", "sky_tint", "SkyTint"),
            ("CameraUBO", "camera_ubo", "CameraUBO"),
            ("$Globals", "globals", "Globals"),
            ("2d-blur", "item_2d_blur", "Item2dBlur"),
            ("été", "ue9tue9", "Ue9tue9"),
            ("self", "self", "SelfItem"),
            ("__", "item", "Item"),
        ];
        for (name, as_snake, as_camel) in cases {
            assert_eq!([snake(name, "item"), camel(name, "Item")], [as_snake, as_camel]);
        }
    }

    #[test]
    fn a_numbered_type_name_collides_with_no_other_type() {
        let mut names = Names::default();
        assert_eq!(
            ["Light2", "Light", "Light"].map(|name| take_camel(&mut names, name)),
            ["Light2", "Light", "Light3"]
        );
    }
}
