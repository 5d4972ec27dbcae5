//! Usage: `primeshade-bindgen <module.wasm> <output folder> <output name>`.

use anyhow::{Result, bail};
use walrus::FunctionKind;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder, name] = arguments.as_slice() else {
        bail!("expected three arguments: the wasm module, the output folder and the output name");
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate_output()?;

    // The build sorts functions by name, so that gzip finds like ones near each other. The copies of a generic function
    // differ only in a hash. With each one's size in place of that, the most alike are neighbours.
    for function in output.wasm_mut().funcs.iter_mut() {
        if let (Some(name), FunctionKind::Local(code)) = (&mut function.name, &function.kind) {
            let (path, hash) = name.rsplit_once("::h").unwrap_or((name, ""));
            *name = format!("{path} {:08} {hash}", code.size());
        }
    }
    output.emit(folder)
}
