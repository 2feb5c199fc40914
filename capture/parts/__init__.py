"""Records the compiles of a JAX, torch.compile, PyTorch/XLA or Catalyst job, for whymiss.

    python whymiss_capture.py -o run.zip train.py ARGS...
    python whymiss_capture.py -o run.zip -m package.module ARGS...

In a notebook:

    import whymiss_capture
    with whymiss_capture.capture("run.zip"):
        train_step(state, batch)

The capture holds the compiled programs, their constants and source paths included; --no-ir
(or ir=False) leaves them out. Of the environment and the command line it holds only what bears
on caching. Nothing is sent anywhere.

Needs Python 3.9 or later and nothing else. Apache License 2.0.
"""
