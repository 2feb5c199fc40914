//! The causes that any framework can have.

pub mod cache_turned_off;
pub mod cannot_predict;
pub mod cannot_tell;
pub mod compiled_in_each_process;
pub mod evidence_incomplete;
pub mod fixed;
pub mod job_ended_early;
pub mod key_collision;
pub mod log_cut_short;
pub mod nothing_recorded;
pub mod now_served;
pub mod order_unknown;
pub mod program_grew;
pub mod rank_keys_differ;
pub mod rank_outcomes_differ;
pub mod rank_stops_early;
pub mod repeated_work;
pub mod same_key;
pub mod same_key_not_found;
pub mod same_log_twice;
pub mod several_runs_in_one_file;
pub mod unpaired_lookup;
pub mod within_limit;

whymiss_model::chapter!("Any framework: runs, ranks and the audit");
