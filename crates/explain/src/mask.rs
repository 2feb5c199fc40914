//! Hides tokens, users, hosts and buckets in text that will be pasted elsewhere.
//!
//! A name that is spotted once is masked everywhere, always with the same number.

use std::collections::{HashMap, HashSet};

use itertools::{Itertools, chain};
use whymiss_model::private::{Private, is_plain_value, is_secret_name, spot, words};
use whymiss_report::{Evidence, EvidenceKind, Report};

/// These say nothing of anyone, and are words of our own too, so they are masked only where spotted.
const COMMON_WORDS: &[&str] = &[
    "user", "root", "runner", "admin", "cache", "jax", "xla", "data", "model", "models", "test",
    "tmp", "run", "host", "app", "python",
];
const MIN_LENGTH: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Masking {
    #[default]
    Masked,
    Unmasked,
}

#[derive(Default)]
pub struct Masks {
    is_on: bool,
    /// The names in the user's program.
    code: HashSet<String>,
    masks: HashMap<String, String>,
    counts: HashMap<Private, usize>,
}

impl Masks {
    fn new(masking: Masking) -> Self {
        Self {
            is_on: masking == Masking::Masked,
            ..Self::default()
        }
    }

    /// Knows all the private names in what a reply may quote.
    pub fn of(report: &Report, masking: Masking) -> Self {
        let mut masks = Self::new(masking);
        let evidence = || report.findings.iter().flat_map(|it| &it.evidence);
        let is_code = |it: &&Evidence| it.kind == Some(EvidenceKind::Program);
        let code = evidence().filter(is_code).map(|it| &it.label);
        let modules = report.lookups.iter().filter_map(|it| it.module.as_ref());
        let functions = report.functions.iter().map(|it| &it.name);
        for text in code.chain(modules).chain(functions) {
            masks.code.extend(words(text).map(|it| text[it].to_owned()));
        }
        for it in evidence() {
            chain!(&it.value, &it.a, &it.b).for_each(|value| masks.learn_value(&it.label, value));
            chain(&it.at, [&it.label]).for_each(|text| masks.learn(text));
        }
        for host in report.lookups.iter().filter_map(|it| it.host.as_ref()) {
            masks.add(host, Private::Host);
        }
        for it in &report.findings {
            let texts = chain!([&it.summary, &it.advice], &it.consequences, &it.command);
            texts.for_each(|text| masks.learn(text));
        }
        let runs = report.lookups.iter().map(|it| &it.run).unique();
        let problems = report.problems.iter().map(|it| [&it.file, &it.message]);
        chain(runs, problems.flatten()).for_each(|text| masks.learn(text));
        masks
    }

    pub fn apply(&self, text: &str) -> String {
        if !self.is_on {
            return text.to_owned();
        }
        let spotted = spot(text, |word| self.code.contains(word));
        let mut places: Vec<_> = spotted.into_iter().map(|it| it.range).collect();
        for name in self.masks.keys().filter(|it| is_distinctive(it)) {
            let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric());
            let all = text.match_indices(name).map(|(at, _)| at..at + name.len());
            places.extend(all.filter(|it| {
                let (before, after) = (&text[..it.start], &text[it.end..]);
                (is_edge(before.chars().next_back()) || before.ends_with("%2F"))
                    && is_edge(after.chars().next())
            }));
        }
        places.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        let (mut masked, mut end) = (String::new(), 0);
        for place in places {
            if place.start >= end {
                let mask = self.masks.get(&text[place.clone()]);
                masked.extend([&text[end..place.start], mask.map_or("[private]", |it| it)]);
                end = place.end;
            }
        }
        masked + &text[end..]
    }

    fn learn_value(&mut self, name: &str, value: &str) {
        if !name.contains('=') && is_secret_name(name) {
            let flag = value.split_once('=').filter(|it| it.0.starts_with("--"));
            let values = flag.map_or(value, |(_, secret)| secret).split(['→', '…']);
            let values = values.map(|it| it.trim().trim_matches(['\'', '"']));
            for secret in values.filter(|it| !is_plain_value(it)) {
                self.add(secret, Private::Token);
            }
        }
        self.learn(value);
    }

    fn learn(&mut self, text: &str) {
        for it in spot(text, |word| self.code.contains(word)) {
            self.add(&text[it.range], it.kind);
        }
    }

    fn add(&mut self, name: &str, kind: Private) {
        if !self.masks.contains_key(name) {
            let count = self.counts.entry(kind).or_default();
            *count += 1;
            self.masks.insert(name.into(), format!("[{kind}-{count}]"));
        }
    }
}

fn is_distinctive(name: &str) -> bool {
    name.len() >= MIN_LENGTH && !COMMON_WORDS.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(text: &str) -> String {
        let mut masks = Masks::new(Masking::Masked);
        masks.learn(text);
        masks.apply(text)
    }

    #[test]
    fn private_parts_are_hidden() {
        for (text, masked) in [
            ("/home/ada/cache", "/home/[user-1]/cache"),
            ("/Users/ada.l/x.py:3", "/Users/[user-1]/x.py:3"),
            (r"C:\Users\ada\cache", r"C:\Users\[user-1]\cache"),
            ("HF_TOKEN=abc/def+1 next", "HF_TOKEN=[token-1] next"),
            ("--xla_password='hunter2'", "--xla_password='[token-1]'"),
            ("saw hf_AbCdEf0123456789xyz.", "saw [token-1]."),
            (
                "/home2/ada/x --xla_h=gpu-node-17",
                "/home2/[user-1]/x --xla_h=[host-1]",
            ),
            (
                "/home/ada/x -> /home/bob/x in /scratch/ada_2",
                "/home/[user-1]/x -> /home/[user-2]/x in /scratch/[user-1]_2",
            ),
            (
                "b/acme/o/c%2Facme: gs://acme denied",
                "b/[bucket-1]/o/c%2F[bucket-1]: gs://[bucket-1] denied",
            ),
            ("C(api_key='a b\\'c', n=1)", "C(api_key='[token-1]', n=1)"),
            ("{'password': '$x!y'}", "{'password': '[token-1]'}"),
            ("(('secret', b'xyz'),)", "(('secret', b'[token-1]'),)"),
            ("auth=('ada', 'x y'), n=1", "auth=[token-1], n=1"),
            ("db://ada:p!w$d@git/x", "db://[host-1]:[token-1]@[host-2]/x"),
            ("Bearer abc.def", "Bearer [token-1]"),
            ("gs://my-bucket/cache", "gs://[bucket-1]/cache"),
            (
                "https://ada:pw@git/x",
                "https://[host-1]:[token-1]@[host-2]/x",
            ),
            ("node='gpu-17'", "node='[host-1]'"),
            ("on gpu17.example.com, 10.1.2.3", "on [host-1], [host-2]"),
            ("--coordinator gpu-17:8476", "--coordinator [host-1]:8476"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    /// This would take minutes if each word looked ahead to the next blank.
    #[test]
    fn a_long_path_is_masked_to_its_end() {
        let folders = "a/".repeat(200_000);
        let masked = mask(&format!("{folders}home/ada"));
        assert_eq!(masked.strip_prefix(&folders), Some("home/[user-1]"));
    }

    #[test]
    fn a_secret_is_masked_wherever_its_text_is_cut() {
        use whymiss_model::words::{around_difference, shorten};
        for secret in [
            "api_key='QQQQ QQQQ-QQQQ'",
            "url='db://me:QQQQ!QQQQ@db'",
            "'hf_QQQQQQQQQQQQQQQQQQ'",
        ] {
            for padding in 0..120 {
                let (before, after) = ("a".repeat(padding), "b".repeat(120 - padding));
                let text = format!("C({before}, {secret}, {after})");
                let others = [
                    text.replacen('b', "c", 1),
                    text.replace("Q'", "R'"),
                    text.replace("b)", "c)"),
                ];
                let cuts = others.map(|it| around_difference([&text, &it], 40)[0].clone());
                for cut in cuts.iter().chain([&shorten(&text, 60)]) {
                    assert!(!mask(cut).contains('Q'), "{cut}");
                }
            }
        }
    }

    #[test]
    fn evidence_stays() {
        for text in [
            "tokens: i32[8,77]",
            "jaxlib 0.9.0.1 -> 0.12.1.",
            "--xla_force_host_platform_device_count=8",
            "--xla_max_tokens=2048 jit_tokenize: tensor<32x16xf32>",
            "/srv/train.py:1200 stablehlo.add jax.config.update ...",
            "jit_f-3357b7ac532f27e464d9a89c8adf0b5cc6e64ffd781cbe65ac474c2494e1b57c",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
