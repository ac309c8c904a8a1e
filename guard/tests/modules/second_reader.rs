//! Runs the `spirv-reflect` crate in a process of its own, since it aborts on modules that it does not know.

use std::path::Path;
use std::process::Command;

use spirv_reflect::ShaderModule;
use spirv_reflect::types::ReflectBlockVariable;

/// Names the module that a child process is to read.
pub const MODULE: &str = "SHADERPACT_SECOND_READER";
const DONE: &str = "the second reader is done";

/// A block, with its set and binding unless it is a push block.
type Block = (Option<(u32, u32)>, ReflectBlockVariable);

pub fn blocks(bytes: &[u8]) -> Option<Vec<Block>> {
    let module = ShaderModule::load_u8_data(bytes).ok()?;
    let bound =
        module.enumerate_descriptor_bindings(None).ok()?.into_iter().map(|d| (Some((d.set, d.binding)), d.block));
    let pushed = module.enumerate_push_constant_blocks(None).ok()?.into_iter().map(|block| (None, block));
    Some(bound.chain(pushed).filter(|(_, block)| !block.members.is_empty()).collect())
}

/// What a child process does: prints a line for each member of the module's blocks.
pub fn serve(path: &Path) {
    fn print(prefix: &str, members: &[ReflectBlockVariable]) {
        for (index, ReflectBlockVariable { name, offset, numeric, array, members, .. }) in members.iter().enumerate() {
            let matrix = numeric.matrix;
            let columns = matrix.column_count;
            let rows = matrix.row_count;
            let stride = matrix.stride;
            println!(
                "\n> {prefix}.{index} {name} at {offset} {:?} by {} {columns}x{rows} by {stride}",
                array.dims, array.stride
            );
            print(&format!("{prefix}.{index}"), members);
        }
    }
    if let Some(blocks) = blocks(&std::fs::read(path).expect("the module is readable")) {
        blocks.iter().for_each(|(slot, block)| print(&format!("{slot:?}"), &block.members));
        println!("{DONE}");
    }
}

/// The lines that this program prints when run with `arguments` as a child, unless the crate cannot read the module.
pub fn ask(path: &Path, arguments: &[&str]) -> Option<Vec<String>> {
    let program = std::env::current_exe().expect("the program has a path");
    let output = Command::new(program).args(arguments).env(MODULE, path).output().expect("the program starts");
    let text = String::from_utf8_lossy(&output.stdout);
    let lines = text.lines().filter_map(|line| line.strip_prefix("> ")).map(String::from);
    (output.status.success() && text.contains(DONE)).then(|| lines.collect())
}
