# The steps that trials.toml is written in. Each trial runs in an empty folder of its own.

jobs_run=0
advised=()

# Runs train.py. The nth job of a trial writes n.log and n.env, and n.zip if it is captured.
job() {
    jobs_run=$((jobs_run + 1))
    local launch=(env JAX_DEBUG_LOG_MODULES="${LOG-jax}" "${advised[@]}")
    "${launch[@]}" | grep -E '^(JAX|XLA)_' >"$jobs_run.env"
    # Permissions do not bind root, so it gives up that privilege.
    if [ "$UID" = 0 ] && [ -n "$UNPRIVILEGED" ]; then
        launch+=(setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all)
    fi
    "${launch[@]}" python ${CAPTURE:+whymiss_capture.py -o $jobs_run.zip} "${SCRIPT-train.py}" "$@" \
        2> >(cat >"$jobs_run.log") >result
    wait $!
}

# The same under the trial's other release.
other_job() { PATH="$OTHER:$PATH" job "$@"; }

# A PyTorch/XLA job with its capture, its dump and its verbose log, in the folder n.
logged_job() {
    local folder=$((jobs_run + 1))
    mkdir "$folder"
    TF_CPP_MIN_LOG_LEVEL=0 TF_CPP_VMODULE=xla_graph_executor=5 XLA_SAVE_TENSORS_FILE="$folder/ir.txt" \
        CAPTURE=1 job "$@"
    cp "$folder.log" "$folder.zip" "$folder"
}

add_package() {
    HOME="$REAL_HOME" "$TOOLS_PYTHON" -m uv --quiet pip install --python python --target site-packages "$@"
}

# Makes a package fail to import, as if it were not installed.
hide() { mkdir -p hidden && echo "raise ImportError" >"hidden/$1.py"; }
export PYTHONPATH="$PWD/site-packages:$PWD/hidden"

# Following the advice as it was printed. Each of these fails if it has nothing to follow.

use_settings() {
    [ -n "$SETTINGS" ]
    eval "advised=($SETTINGS)"
}

install_package() {
    [ -n "$PACKAGES" ]
    eval "add_package $PACKAGES"
}

# Runs a job with the finding's command, and keeps what that wrote in the folder n.
collect() {
    [ -n "$COLLECT" ]
    jobs_run=$((jobs_run + 1))
    local command="${COLLECT/train.py ARGS/train.py}"
    command="${command/#whymiss/$WHYMISS}"
    eval "${command/train.py/train.py $*}" >result
    mkdir "$jobs_run"
    mv run* "$jobs_run"
}

# What can be asked of the last job. All but `finds` go by the framework's own word.

all_hit() { grep -q '^hits=[1-9][0-9]* compiles=0 ' result; }
one_compile() { grep -q ' compiles=1 ' result; }
few_compiles() { grep -q ' compiles=[1-9] ' result; }
one_trace() { grep -q ' traces=1 ' result; }
traces() { grep -q " traces=$1 " result; }
gives() { grep -q " value=$1\$" result; }
logs() { grep -q "$1" "$jobs_run.log"; }
finds() { "$WHYMISS" "${@:2}" --json | grep -Eq "\"id\": ?\"$1\""; }
compiles_once() { [ "$(grep -c "^DEBUG:[0-9].* Finished XLA compilation of jit($1)" "$jobs_run.log")" = 1 ]; }
