//! From dropped files to the report. It is one program, so that it is linked once.

mod audit;
mod cache_folders;
mod catalyst;
mod compiles;
mod cuda;
mod dumps;
mod gate;
mod jax;
mod logs;
mod support;
mod text_ir;
mod torch_compile;
mod torch_xla;
mod tracing;
mod trees;
