//! torch.compile's causes, one in each file.

pub mod caches;
pub mod keys;
pub mod recompiles;

use whymiss_model::Chapter;

pub static CHAPTERS: [&Chapter; 3] = [&recompiles::CHAPTER, &keys::CHAPTER, &caches::CHAPTER];
