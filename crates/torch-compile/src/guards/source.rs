//! Turns torch's name for a value into the user's: `L['self']._modules['fc']` is `self.fc`.

use crate::python;

/// A module keeps its attributes in these.
const TABLES: [&str; 3] = ["._modules", "._parameters", "._buffers"];
const SCOPES: [&str; 3] = ["L", "G", "kwargs"];

pub fn path(source: &str) -> String {
    let (mut path, mut rest) = (String::with_capacity(source.len()), source.trim());
    while let Some((before, after)) = rest.split_once("['")
        && let Some((key, after)) = after.split_once("']")
    {
        path += before;
        rest = after;
        let start_of = |ends: [&str; 3]| ends.iter().find_map(|it| path.strip_suffix(it));
        let is_owner = |it: &str| it.ends_with(|c| python::is_in_name(c) || c == '.');
        let is_name = key.chars().all(python::is_in_name);
        let (kept, added) = match (start_of(TABLES), start_of(SCOPES)) {
            (Some(module), _) if python::is_number(key) => (module, format!("[{key}]")),
            (Some(module), _) if is_name => (module, format!(".{key}")),
            (_, Some(start)) if is_name && !is_owner(start) => {
                (start, key.replace("__import_", "").replace("_dot_", "."))
            }
            _ => (&*path, format!("['{key}']")),
        };
        path.replace_range(kept.len().., &added);
    }
    path + rest
}

/// Whether it reads a tensor's sizes or strides.
pub fn has_sizes(text: &str) -> bool {
    text.contains(".size()") || text.contains(".stride()")
}

#[cfg(test)]
mod tests {
    #[test]
    fn sources_get_the_names_that_the_code_has() {
        for (source, path) in [
            ("L['batch']['mask']", "batch['mask']"),
            (
                "L['self']._modules['blocks']._modules['0']._parameters['w']",
                "self.blocks[0].w",
            ),
            (
                "L['kwargs']['cache'].layers[0].keys",
                "cache.layers[0].keys",
            ),
            (
                "type(G['__import_my_dot_layers'].RATE)",
                "type(my.layers.RATE)",
            ),
            ("L['a']*L['b'] <= 4", "a*b <= 4"),
            ("URL['host']", "URL['host']"),
        ] {
            assert_eq!(super::path(source), path);
        }
    }
}
