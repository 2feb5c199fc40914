//! A CPU topology to and from readable JSON.

use whymiss_release::Release;

use crate::files::topology::Topology;

/// The topology with its CPU written out, or serialized as the given jaxlib would serialize it.
///
/// The error is a sentence, with the JSON path where there is one.
pub fn convert_topology(json: &str, serialize_as: Option<&str>) -> Result<String, String> {
    let mut topology = Topology::parse(json.trim_start_matches('\u{feff}'))?;
    if topology.cpu.is_none() {
        return Err("only a CPU topology with \"serialized\" or \"cpu\" can be converted".into());
    }
    let Some(jaxlib) = serialize_as else {
        return Ok(topology.readable_json());
    };
    let jaxlib = jaxlib.parse::<Release>().map_err(|it| it.to_string())?;
    (topology.serialized, topology.fingerprint) = (None, None);
    Ok(topology.serialized_json(jaxlib))
}
