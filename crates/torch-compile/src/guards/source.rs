//! Turns torch's name for a value into the user's: `L['self']._modules['fc']` is `self.fc`.

use crate::python;

pub fn is_global(source: &str) -> bool {
    source.starts_with("G[")
}

pub fn path(source: &str) -> String {
    let (mut path, mut rest) = (String::with_capacity(source.len()), source.trim());
    while let Some((before, after)) = rest.split_once("['") {
        let Some((key, after)) = after.split_once("']") else {
            break;
        };
        path += before;
        rest = after;
        let owner = path
            .rsplit(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
            .next()
            .unwrap_or_default();
        let is_name = key.chars().all(|c| c.is_alphanumeric() || c == '_');
        let table = ["._modules", "._parameters", "._buffers"]
            .into_iter()
            .find(|it| path.ends_with(it));
        let (dropped, added) = match table {
            Some(table) if python::is_number(key) => (table.len(), format!("[{key}]")),
            Some(table) if is_name => (table.len(), format!(".{key}")),
            _ if is_name && ["L", "G", "kwargs"].contains(&owner) => (
                owner.len(),
                key.replace("__import_", "").replace("_dot_", "."),
            ),
            _ => (0, format!("['{key}']")),
        };
        path.truncate(path.len() - dropped);
        path += &added;
    }
    path + rest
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
