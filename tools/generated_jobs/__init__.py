"""Plants recompiles in jobs for real JAX, and checks that whymiss names those and no others."""
