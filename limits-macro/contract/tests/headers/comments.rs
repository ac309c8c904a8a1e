use shaderpact_contract::emit;

use crate::load;

#[test]
fn a_comment_describes_what_is_below_or_before_it() {
    let contract = load(
        "// A licence.

        // ------
        // Above.
        // @assert A == 1
        const int A = 1; // Beside.
        const int B = 2, // Second.
                  C = 3; ///< Third.
        /** A macro. */
        #define D 4 // Its end.
        const int E = 5;
        /*
         * One.
         *
         * Two.
         */
        layout(std140) uniform U { // At the brace.
            float a, b; // Both.
            /* Before. */ float c;
            float d;
        };",
    );
    let constants: Vec<&str> = contract.constants.iter().map(|constant| &*constant.doc).collect();
    assert_eq!(constants, ["Above.\nBeside.", "Second.", "Third.", "A macro.\nIts end.", ""]);
    assert_eq!(contract.blocks[0].doc, "One.\n\nTwo.\n\nAt the brace.");
    let members: Vec<&str> = contract.blocks[0].members.iter().map(|member| &*member.doc).collect();
    assert_eq!(members, ["Both.", "Both.", "Before.", ""]);
}

#[test]
fn a_comment_stays_text_in_generated_code() {
    let contract = load("/* [a] <b> `c[0]`\n    ```\n\u{202e}d\u{7}e \\ */\nconst int N = 1;");
    let rust = emit::rust(&contract, &Default::default());
    assert!(
        rust.contains("/// \\[a\\] \\<b\\> `c[0]`\n    /// \\`\\`\\`\n    /// d e \\\\\n    pub const N"),
        "{rust}"
    );
    let cpp = emit::cpp(&contract, &emit::CppOptions { namespace: "my-game::2d::new {".to_owned() });
    assert!(
        cpp.contains("/// d e \\ .\ninline constexpr") && cpp.contains("namespace my_game::_2d::new__ {\n"),
        "{cpp}"
    );
}
