//! Reads the declarations of the PTX that nvcc writes, which has each on a line of its own.

use super::{Interface, Kernel, Variable, pack};

struct Declaration<'a> {
    name: &'a str,
    size: u64,
    align: u64,
}

/// Reads `.param .align 8 .b8 name[16]` and its like.
fn declaration(line: &str) -> Option<Declaration<'_>> {
    let words: Vec<&str> = line.split(['=', ',', ';']).next()?.split_whitespace().collect();
    let (last, qualifiers) = words.split_last()?;
    let bits = |word: &&str| {
        word.strip_prefix('.')?.strip_prefix(['b', 'u', 's', 'f'])?.parse::<u64>().ok()
    };
    let element = qualifiers.iter().find_map(bits)? / 8;
    // After `.ptr`, an alignment is that of the memory pointed to.
    let mut own =
        qualifiers.iter().take_while(|&&word| word != ".ptr").skip_while(|&&word| word != ".align");
    let align = own.nth(1).map_or(Some(element), |align| align.parse().ok())?;
    let (name, count) = match last.split_once('[') {
        Some((name, count)) => (name, count.strip_suffix(']')?.parse().ok()?),
        None => (*last, 1),
    };
    Some(Declaration { name, size: element * count, align })
}

pub fn from_ptx(ptx: &str) -> Result<Interface, String> {
    let mut interface = Interface::default();
    let mut lines = ptx.lines().peekable();
    while let Some(line) = lines.next() {
        let line = line.trim_start_matches(".visible ").trim_start_matches(".weak ");
        if let Some(header) = line.strip_prefix(".entry ") {
            let mut parameters = Vec::new();
            while let Some(line) = lines.next_if(|line| line.trim_start().starts_with(".param")) {
                let parameter = declaration(line)
                    .ok_or_else(|| format!("`{}` is not a parameter", line.trim()))?;
                parameters.push((parameter.size, parameter.align));
            }
            let symbol = header.trim_end_matches(['(', ')']).to_owned();
            // A kernel that is launched from another is declared before it is defined.
            interface.kernels.retain(|earlier| earlier.symbol != symbol);
            interface.kernels.push(Kernel {
                symbol,
                parameters: pack(parameters),
                ..Kernel::default()
            });
        } else if (line.starts_with(".global ") || line.starts_with(".const "))
            && let Some(Declaration { name, size, .. }) = declaration(line)
        {
            interface.variables.push(Variable {
                symbol: name.into(),
                size,
                is_constant: line.starts_with(".const"),
            });
        }
    }
    Ok(interface)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_offsets_follow_the_declarations() {
        let ptx = ".const .align 4 .b8 table[16];\n.global .align 4 .u32 count = 3;\n\
            .extern .global .u32 elsewhere;\n.visible .entry none()\n{\n}\n\
            .visible .entry k(\n\t.param .u8 k_0,\n\t.param .align 16 .b8 k_1[32],\n\t.param .u16 k_2,\n\
            \t.param .u64 .ptr .align 1 k_3\n)\n{\n\t.param .b32 local;\n}\n";
        let interface = from_ptx(ptx).unwrap();
        let variables: Vec<_> =
            interface.variables.iter().map(|it| (&*it.symbol, it.size, it.is_constant)).collect();
        assert_eq!(variables, [("table", 16, true), ("count", 4, false)]);
        assert_eq!(
            (&*interface.kernels[0].symbol, interface.kernels[0].parameters.len()),
            ("none", 0)
        );
        let places: Vec<_> =
            interface.kernels[1].parameters.iter().map(|it| (it.offset, it.size)).collect();
        assert_eq!(places, [(0, 1), (16, 32), (48, 2), (56, 8)]);
    }
}
