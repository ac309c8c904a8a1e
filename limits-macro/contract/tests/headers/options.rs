//! `guard.toml`, and the options of generated code.

use shaderpact_contract::emit::{Language, Style};
use shaderpact_contract::{Call, ContractSettings, Options, Source};

use crate::load;

fn settings(text: &str) -> Result<String, String> {
    let settings = ContractSettings::parse(&Source::new("guard.toml", text).into()).map_err(|f| f.to_string())?;
    let paths = [settings.headers, settings.include].map(|list| Vec::from_iter(list.into_iter().map(|path| path.0)));
    Ok(format!("{paths:?} {:?}", settings.defines))
}

#[test]
fn every_spelling_of_toml_gives_the_same_settings() {
    let others = "[[variant]]\ninclude = ['no']\ndefines = { NO = [1, { a = 2 }] }\n[device]\ncontract = 1";
    for text in [
        "contract = ['a\\b.glsl']\ninclude = ['c']\ndefines = { B = 2.0, A = 16, C = true }\n",
        "\u{feff}\"contract\" = [ # One.\r\n \"a\\\\b.glsl\",\r\n]\r\ndefines.A = 0x10\r\ninclude = ['''c''']\r\ndefines.B = 2e0\r\ndefines.C = '1'\r\n",
        "shaders = [['x']]\ninclude = ['c']\ncontract = ['a/b.glsl']\n[defines]\nC = 1\nA = 1_6\nB = '2.0'\n",
    ] {
        let expected = r#"[["a/b.glsl"], ["c"]] [("A", "16"), ("B", "2.0"), ("C", "1")]"#;
        assert_eq!(settings(&format!("{text}{others}")).as_deref(), Ok(expected));
    }
}

#[test]
fn a_fault_in_the_settings_has_its_line() {
    for (text, words) in [
        ("contract = 'a.glsl'", "a list of paths"),
        ("include = [1]", "a list of paths"),
        ("defines = { A = [1] }", "a string, a number or a boolean"),
        ("defines = { A = [] }", "a string, a number or a boolean"),
        ("defines = []", "a table"),
        ("[contract]", "a list of paths"),
        ("defines = { 'A B' = 1 }", "name of a macro"),
        ("defines = { A = \"1\\n2\" }", "one line"),
        ("contract = ['a' 'b']", "comma"),
        (&format!("a = {}", "[".repeat(100_000)), ""),
    ] {
        let fault = settings(&format!("\n{text}")).unwrap_err();
        assert!(fault.contains(words) && fault.contains("guard.toml:2:"), "{fault}");
    }
}

#[test]
fn the_macro_sends_slang_and_hlsl_to_the_build_script_however_they_are_listed() {
    let files = Options::in_memory(&[("guard.toml", "contract = ['lamps.slang']")]).files;
    for path in ["guard.toml", "lamps.slang", "lamps.HLSLI"] {
        let call = Call { paths: vec![path.to_owned()], ..Call::default() };
        let fault = call.inputs("".as_ref(), &*files, &|folder, name| folder.join(name)).unwrap_err();
        assert!(fault.message.contains("`Build::emit_contract`"), "{path}: {fault}");
    }
}

#[test]
fn an_option_that_names_nothing_or_is_not_a_name_is_refused() {
    let contract = load("struct S { vec3 v; }; buffer B { S all[]; };");
    let refusal = |key, value, language| {
        let mut style = Style::default();
        style.set(key, value).and_then(|()| style.check(&contract, language)).unwrap_err()
    };
    assert!(refusal("derive", "T=Hash", Language::Rust).contains("no struct or block `T`"));
    assert!(refusal("derive", "Hash)] fn injected() {} #[derive(", Language::Rust).contains("path of a derive"));
    assert!(refusal("derive", "Hash", Language::C).contains("only to Rust"));
    assert!(refusal("type", "S.w=Point", Language::Cpp).contains("`S.w` is no type"));
    assert!(refusal("header", "a.h\"\n#error", Language::Cpp).contains("name of a header"));
    assert!(refusal("pad", "B=256", Language::Rust).contains("without a runtime array"));
    assert!(refusal("math", "glm", Language::Rust).contains("`glm`"));
}

#[test]
fn a_generated_file_records_its_style() {
    let mut style = Style::default();
    for (key, value) in [("math", "mint"), ("constructors", ""), ("type", "vec3=[f32; 3]"), ("omit", "S=Debug")] {
        style.set(key, value).unwrap();
    }
    assert_eq!(Style::of_generated(&style.rust(&load("struct S { vec3 v; };")).replace('\n', "\r\n")), style);
}
