//! Why two launches have different keys, or why one key missed twice.

pub mod argument_renamed;
pub mod autograd_entry_not_stored;
pub mod cache_folder_changed;
pub mod case;
pub mod config_flag_changed;
pub mod fx_graph_changed;
pub mod graph_input_changed;
pub mod key_setting_changed;
pub mod torch_build_changed;

use crate::prelude::*;

chapter!("torch.compile: between two launches"; &mut Case => Finding; torch_build_changed, config_flag_changed, graph_input_changed, fx_graph_changed, argument_renamed, key_setting_changed);
