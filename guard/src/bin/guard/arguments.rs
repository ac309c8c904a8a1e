//! The command line.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use shaderpact_guard::{Format, Style};

const AFTER_HELP: &str = "\
Start with `guard init`, then run `guard bless` and `guard check`.

Exit status: 1 if there are findings, else 2 if something could not be read or compiled, else 0.";

/// Proves that every shader agrees with the Rust, C or C++ that feeds it, and with a contract
#[derive(Parser)]
#[command(name = "guard", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check shaders, modules and host code against each other and the contract
    Check {
        /// Files and folders to check [default: all that guard.toml lists]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        setup: Setup,
        /// How to print the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// Neither read nor write .guard-cache, beside guard.toml
        #[arg(long)]
        no_cache: bool,
        #[command(flatten)]
        logs: BuildLogs,
    },
    /// Write guard.lock: the uses of each shared name, what each prebuilt module was built from, and what is unverified
    Bless {
        /// Files whose counts may fall, and stale modules to approve
        #[arg(value_name = "FILE")]
        approved: Vec<PathBuf>,
        /// Let the counts of every file fall
        #[arg(long)]
        lower: bool,
        #[command(flatten)]
        config: ConfigFile,
    },
    /// Draft guard.toml from existing shaders and host code, and list what already disagrees
    Init {
        /// The folder of the shaders [default: ./shaders if there is one, else the working directory]
        #[arg(value_hint = ValueHint::DirPath)]
        path: Option<PathBuf>,
        #[command(flatten)]
        compiler: Compiler,
        #[command(flatten)]
        logs: BuildLogs,
        /// Print the drafts, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Add to guard.toml the host structs and copied constants that it does not pair yet
    Pair {
        /// Print the new entries, and write nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        config: ConfigFile,
    },
    /// Print the layouts of the blocks in shaders, or of the structs of the host
    Reflect {
        /// Shaders, modules or folders of them; host sources; or binaries with debug information
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// How to print the layouts
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
        #[command(flatten)]
        compiler: Compiler,
    },
    /// Print the contract or the pipelines as host code, or check a committed copy
    Emit(Box<Emit>),
    /// Break a copy of the tree in every known way, and list each break that the configuration lets through
    Mutate {
        /// How to print the result
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
        #[command(flatten)]
        config: ConfigFile,
    },
    /// Print a file that other tools take
    Print {
        /// The file
        file: BundledFile,
    },
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Emit {
    /// The host's language, for the contract; or its API, for the pipelines
    #[arg(long, value_enum)]
    pub lang: Language,
    /// Fail unless this file holds the code
    #[arg(long, value_name = "FILE")]
    pub check: Option<PathBuf>,
    /// Write the code to this file, unless it holds it already
    #[arg(long, short, value_name = "FILE", conflicts_with = "check")]
    pub out: Option<PathBuf>,
    /// The namespace of the C++, or the prefix of every name in C [default: contract, or pipelines]
    #[arg(long, value_name = "NAME")]
    pub namespace: Option<String>,
    /// In Rust, use arrays in place of glam's types
    #[arg(long)]
    pub plain_arrays: bool,
    /// For pipelines, the Rust module or C++ namespace that has the contract's structs [default: declare them again]
    #[arg(long, value_name = "PATH")]
    pub contract_module: Option<String>,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub style: StyleOptions,
}

#[derive(Args)]
#[command(next_help_heading = "The structs")]
pub struct StyleOptions {
    /// The types of vectors and matrices [default: glam in Rust, else arrays]
    #[arg(long, value_name = "LIBRARY", conflicts_with = "plain_arrays")]
    #[arg(value_parser = ["arrays", "glam", "mint", "nalgebra", "cgmath", "glm"])]
    math: Option<String>,
    /// Your own type for a GLSL type, a struct or a member: vec3=Point, Light.colour=Rgb
    #[arg(long = "type", value_name = "WHAT=TYPE")]
    types: Vec<String>,
    /// In C and C++, a header that declares such types
    #[arg(long, value_name = "FILE")]
    header: Vec<String>,
    /// In Rust, one more derive for all structs, or for one
    #[arg(long, value_name = "[STRUCT=]PATH")]
    derive: Vec<String>,
    /// In Rust, leave Default, Debug or PartialEq for you to implement
    #[arg(long, value_name = "[STRUCT=]TRAIT")]
    omit: Vec<String>,
    /// Round the size of a block up, as dynamic offsets need
    #[arg(long, value_name = "BLOCK=BYTES")]
    pad: Vec<String>,
    /// Give each struct a constructor that takes every member
    #[arg(long)]
    constructors: bool,
    /// End the struct of a push block with its last member
    #[arg(long)]
    exact_push_blocks: bool,
    /// Add tables of the blocks, their members and the resources, for look-up by name
    #[arg(long)]
    reflection: bool,
}

impl StyleOptions {
    pub fn style(&self) -> Result<Style, String> {
        let mut style = Style::default();
        style.constructors = self.constructors;
        style.exact_push_blocks = self.exact_push_blocks;
        style.reflection = self.reflection;
        let lists = [
            ("math", self.math.as_slice()),
            ("type", &self.types),
            ("header", &self.header),
            ("derive", &self.derive),
            ("omit", &self.omit),
            ("pad", &self.pad),
        ];
        for (key, values) in lists {
            values.iter().try_for_each(|value| style.set(key, value))?;
        }
        Ok(style)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BundledFile {
    /// The CMake module, for `include`
    Cmake,
    /// The JSON schema of guard.toml, for editors
    Schema,
}

impl BundledFile {
    pub fn text(self) -> &'static str {
        match self {
            Self::Cmake => include_str!("../../../install/data/share/cmake/shaderpact/shaderpactConfig.cmake"),
            Self::Schema => include_str!("../../../install/data/share/shaderpact/guard.schema.json"),
        }
    }
}

#[derive(Args)]
pub struct ConfigFile {
    /// The configuration [default: the nearest guard.toml, here or above]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A binary of the host, or a folder of them, in place of those under `debug-info`
    #[arg(long, value_name = "PATH")]
    pub debug_info: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Setup {
    #[command(flatten)]
    pub file: ConfigFile,
    /// A header of the contract; with this, no guard.toml is read
    #[arg(long, value_name = "FILE", conflicts_with = "config")]
    pub contract: Vec<PathBuf>,
    #[command(flatten)]
    pub compiler: Compiler,
}

#[derive(Args)]
pub struct Compiler {
    /// One more folder for #include to search
    #[arg(short = 'I', long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub include: Vec<PathBuf>,
    /// One more macro
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    pub define: Vec<String>,
}

#[derive(Args)]
pub struct BuildLogs {
    /// Compile each source as the command lines in this log or compilation database do
    #[arg(long, value_name = "FILE")]
    pub build_log: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PlainFormat {
    #[default]
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Rust,
    Cpp,
    C,
    Ash,
    Wgpu,
    VulkanH,
}
