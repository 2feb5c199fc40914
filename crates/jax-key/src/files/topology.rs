//! `topology.json`: the back end and its devices.

use hex::FromHex;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whymiss_ingest::{JsonFormat, json};
use whymiss_model::{Artefact, words};
use whymiss_release::Release;
use whymiss_xla_proto::{CpuDevice, CpuTopology, GpuTopology, Topology as Decoded};

pub const FORMAT: JsonFormat = JsonFormat {
    name: "topology",
    known_keys: &["platform", "platform_version"],
    matches: |value| {
        let keys = [
            "platform",
            "platform_version",
            "devices",
            "serialized",
            "fingerprint",
            "cpu",
        ];
        keys.iter().filter(|&key| value.get(key).is_some()).count() >= 2
    },
    read: |value| Ok(Rc::new(Topology::of_file(json::parse(value)?)?)),
};

#[derive(Clone, Debug, PartialEq)]
pub struct Topology {
    pub backend: Backend,
    /// Those that the program runs on.
    pub devices: Vec<Device>,
    pub has_description: bool,
    pub serialized: Option<Vec<u8>>,
    pub fingerprint: Option<u64>,
    /// Decoded from `serialized`, or written out.
    pub cpu: Option<CpuTopology>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Backend {
    pub platform: String,
    pub platform_version: Option<String>,
    pub runtime_type: Option<String>,
}

impl Topology {
    pub fn parse(text: &str) -> Result<Self, String> {
        whymiss_limits::check_json(text.as_bytes()).map_err(|exceeded| exceeded.to_string())?;
        let value = serde_json::from_str(text).map_err(|error| format!("invalid JSON: {error}"))?;
        Self::of_file(json::parse(&value)?)
    }

    pub(crate) fn of_file(file: TopologyFile) -> Result<Self, String> {
        if matches!(file.platform.as_str(), "cuda" | "rocm") {
            let advice = "JAX hashes backend.platform, which is \"gpu\" for CUDA and ROCm";
            return Err(json::fault_at("platform", advice));
        }
        let serialized = file.serialized.as_deref().map(from_base64).transpose()?;
        let decoded = match serialized.as_deref().map(Decoded::decode) {
            Some(Ok(Decoded::Cpu(cpu))) => Some(cpu),
            // A plugin may serialize its topology as it likes, but the CPU's is a proto.
            Some(Err(error)) if file.platform == "cpu" => Err(json::fault_at("serialized", error))?,
            _ => None,
        };
        let all_devices = file.all_devices.as_ref().unwrap_or(&file.devices);
        let written = file.cpu.map(|cpu| cpu.with_devices(all_devices));
        if let Some((a, b)) = decoded.as_ref().zip(written.as_ref())
            && (a.features != b.features || a.devices.len() != b.devices.len())
        {
            let fault = "it contradicts \"serialized\"; give only one of them";
            return Err(json::fault_at("cpu", fault));
        }
        Ok(Self {
            fingerprint: file.fingerprint.as_deref().map(from_hex).transpose()?,
            cpu: decoded.or(written),
            serialized,
            has_description: file.has_description.unwrap_or(true),
            devices: file.devices,
            backend: Backend {
                platform: file.platform,
                platform_version: file.platform_version,
                runtime_type: file.runtime_type,
            },
        })
    }

    /// What `serialize()` gives in that jaxlib, as recorded or as built.
    pub fn serialized_by(&self, jaxlib: Release) -> Option<Vec<u8>> {
        let built = || self.cpu.as_ref()?.to_bytes(jaxlib);
        self.serialized.clone().or_else(built)
    }

    pub fn fingerprint_by(&self, jaxlib: Release) -> Option<u64> {
        self.fingerprint
            .or_else(|| self.cpu.as_ref()?.fingerprint(jaxlib))
    }

    /// Such as "8 cpu devices in 2 processes". On CPU and GPU, those that go unused count too.
    pub fn summary(&self) -> String {
        let kind = Some(self.kinds(2)).filter(|it| !it.is_empty());
        let kind = kind.as_ref().unwrap_or(&self.backend.platform);
        let gpu = self.gpu();
        let count = gpu.as_ref().and_then(GpuTopology::devices);
        let count = count.unwrap_or_else(|| self.device_count());
        let devices = words::count(count, &format!("{kind} device"));
        if let Some(hosts @ 2..) = gpu.and_then(|gpu| gpu.hosts()) {
            return format!("{devices} on {hosts} hosts");
        }
        let is_partial = self.backend.platform == "cpu" && self.cpu.is_none();
        match self.process_count() {
            ..=1 if is_partial => format!("{devices} in use"),
            ..=1 => devices,
            many => format!("{devices} in {many} processes"),
        }
    }

    pub fn gpu(&self) -> Option<GpuTopology> {
        let serialized = self.serialized.as_ref().filter(|_| self.cpu.is_none());
        match Decoded::decode(serialized?) {
            Ok(Decoded::Gpu(gpu)) => Some(gpu),
            _ => None,
        }
    }

    /// Names at most so many.
    pub fn kinds(&self, most: usize) -> String {
        let kinds: BTreeSet<_> = self.devices.iter().map(|it| &it.kind).collect();
        words::list(kinds, most)
    }

    pub fn device_count(&self) -> usize {
        let all = self.cpu.as_ref().map(|cpu| cpu.devices.len());
        all.unwrap_or(self.devices.len())
    }

    pub fn process_count(&self) -> usize {
        let all = self.cpu.iter().flat_map(|cpu| &cpu.devices);
        let used = self.devices.iter().map(|it| it.process_index);
        all.map(|it| it.process_index).chain(used).unique().count()
    }

    /// Used or not. Most releases serialize no ids, and number the devices in order.
    pub fn cpu_devices(&self) -> impl Iterator<Item = Device> {
        let all = self.cpu.iter().flat_map(|it| &it.devices);
        let has_ids = self.serialized.is_none() || all.clone().any(|it| it.id != 0);
        all.zip(0..).map(move |(device, place)| Device {
            id: if has_ids { device.id.into() } else { place },
            kind: "cpu".into(),
            process_index: device.process_index,
        })
    }

    /// As a file to read and edit: a CPU's proto is written out, where it is known.
    pub fn readable_json(&self) -> String {
        let Some(cpu) = &self.cpu else {
            return self.file(self.serialized.clone(), self.fingerprint).text();
        };
        let named = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let file = TopologyFile {
            cpu: Some(Cpu {
                triple: named(&cpu.triple),
                model: named(&cpu.model),
                features: cpu.features.clone(),
            }),
            all_devices: Some(self.cpu_devices().collect()),
            ..self.file(None, None)
        };
        file.text()
    }

    /// As the capture script would write it under that jaxlib.
    pub fn serialized_json(&self, jaxlib: Release) -> String {
        let file = self.file(self.serialized_by(jaxlib), self.fingerprint_by(jaxlib));
        file.text()
    }

    fn file(&self, serialized: Option<Vec<u8>>, fingerprint: Option<u64>) -> TopologyFile {
        TopologyFile {
            platform: self.backend.platform.clone(),
            platform_version: self.backend.platform_version.clone(),
            runtime_type: self.backend.runtime_type.clone(),
            devices: self.devices.clone(),
            has_description: (!self.has_description).then_some(false),
            serialized: serialized.map(|bytes| BASE64_STANDARD.encode(bytes)),
            fingerprint: fingerprint.map(|number| format!("{number:016x}")),
            all_devices: None,
            cpu: None,
        }
    }
}

impl Artefact for Topology {
    fn description(&self) -> String {
        format!("topology, {}", self.summary())
    }
}

/// The back end and the devices for which JAX computed a cache key.
#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(title = "whymiss JAX topology")]
pub struct TopologyFile {
    /// As `backend.platform` gives it: `cpu`, `tpu`, or `gpu` for CUDA.
    platform: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    platform_version: Option<String>,
    /// Hashed up to JAX 0.8.1.
    #[serde(skip_serializing_if = "Option::is_none")]
    runtime_type: Option<String>,
    /// The devices that the program runs on, in the order of its device assignment.
    #[serde(default)]
    devices: Vec<Device>,
    /// False if the back end offers no description, so that JAX hashed the device kinds.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_description: Option<bool>,
    /// The description's `serialize()`, in base64. Hashed up to JAX 0.9.2.
    #[serde(skip_serializing_if = "Option::is_none")]
    serialized: Option<String>,
    /// The description's `fingerprint()`. Hashed from JAX 0.10.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = "^[0-9a-fA-F]{16}$"))]
    fingerprint: Option<String>,
    /// With `cpu`: this process's devices, used or not; up to jaxlib 0.4.29, those of every process.
    /// By default, `devices`.
    #[serde(skip_serializing_if = "Option::is_none")]
    all_devices: Option<Vec<Device>>,
    /// A CPU written out, in place of `serialized` and `fingerprint`.
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<Cpu>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Device {
    pub id: i64,
    #[serde(default)]
    pub kind: String,
    #[serde(default)]
    pub process_index: i32,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Cpu {
    /// Such as `x86_64-unknown-linux-gnu`. Hashed from jaxlib 0.9.1.
    #[serde(skip_serializing_if = "Option::is_none")]
    triple: Option<String>,
    /// Such as `znver3`. Hashed from jaxlib 0.9.1.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    /// LLVM's features, such as `+avx2` and `-avx512f`, in the order that the back end lists them.
    features: Vec<String>,
}

impl TopologyFile {
    fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

impl Cpu {
    fn with_devices(self, devices: &[Device]) -> CpuTopology {
        let mut seen = HashMap::new();
        let device = |it: &Device| {
            let earlier = seen.entry(it.process_index).and_modify(|count| *count += 1);
            CpuDevice {
                id: it.id as i32,
                process_index: it.process_index,
                local_id: *earlier.or_default(),
            }
        };
        CpuTopology {
            devices: devices.iter().map(device).collect(),
            features: self.features,
            triple: self.triple.unwrap_or_default(),
            model: self.model.unwrap_or_default(),
        }
    }
}

fn from_base64(text: &str) -> Result<Vec<u8>, String> {
    let bytes = BASE64_STANDARD.decode(String::from_iter(text.split_whitespace()));
    bytes.map_err(|error| json::fault_at("serialized", format!("not base64: {error}")))
}

fn from_hex(text: &str) -> Result<u64, String> {
    let fault = |_| json::fault_at("fingerprint", format!("{text:?} is not 16 hex digits"));
    Ok(u64::from_be_bytes(FromHex::from_hex(text).map_err(fault)?))
}
