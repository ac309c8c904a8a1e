# shellcheck shell=bash
# What the scripts here share. Sourcing it moves to the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() {
    printf '==> %s\n' "$*" >&2
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

command -v cargo >/dev/null || fail "cargo is not on the PATH. Install Rust from https://rustup.rs"

# Cargo builds a crate again for each set of features, and the features depend on which packages are selected.
# So every command that can do so selects the same ones.
whole_workspace=(--locked --workspace --features shaderpact-macro/wgsl)

# Builds every program, in the dev profile and from the same artifacts as the tests.
build_workspace() {
    cargo build "${whole_workspace[@]}" --bins --tests
}

# cargo_directory target|build: where cargo puts the programs, or the intermediate files.
cargo_directory() {
    cargo metadata --no-deps --format-version 1 | sed "s/.*\"$1_directory\":\"\([^\"]*\)\".*/\1/"
}

target_dir() {
    cargo_directory target
}

# use_target_subfolder NAME: has later builds put their programs in that folder, so that they do not replace those that
# the tests are running. The built dependencies are still shared.
use_target_subfolder() {
    CARGO_BUILD_BUILD_DIR=$(cargo_directory build)
    CARGO_TARGET_DIR=$(target_dir)/$1
    export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR
}

# Prints a cargo configuration with the workspace's profiles, so that a crate outside it reuses the built dependencies.
# Our own crates are left unoptimised, since they are compiled again there and then hardly run.
outside_profiles() {
    sed -n '/^\[profile/,$p' Cargo.toml | grep -v '^shaderpact-'
    printf '[profile.dev.package.shaderpact-%s]\nopt-level = 0\n' contract macro guard build runtime
}

missing_packages=()
missing_things=()

# need PACKAGE WHAT PROBE...: notes a Debian package for `install_missing` unless the probe succeeds.
need() {
    if ! "${@:3}" &>/dev/null; then
        missing_packages+=("$1")
        missing_things+=("$2")
    fi
}

has_library() {
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -F "$1"
}

# has_manifest FOLDER PATTERN: whether the Vulkan loader will find such a manifest.
has_manifest() {
    local root roots
    IFS=: read -ra roots <<<"/etc:${XDG_DATA_HOME:-$HOME/.local/share}:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}"
    for root in "${roots[@]}"; do
        compgen -G "$root/vulkan/$1/$2" && return
    done
    return 1
}

has_vulkan_driver() {
    [[ -n ${VK_DRIVER_FILES-}${VK_ICD_FILENAMES-} ]] || has_manifest icd.d 'lvp_icd*.json' ||
        { { compgen -G '/dev/dri/renderD*' || [[ -e /dev/nvidiactl ]]; } && has_manifest icd.d '*.json'; }
}

has_validation_layer() {
    [[ -n ${VK_LAYER_PATH-}${VK_ADD_LAYER_PATH-} ]] || has_manifest explicit_layer.d 'VkLayer_khronos_validation.json'
}

need_renderer() {
    need g++ "a C++17 compiler" "${CXX:-c++}" --version
    need libvulkan1 "the Vulkan loader" has_library libvulkan.so.1
    need mesa-vulkan-drivers "a Vulkan 1.3 driver (without a GPU, Mesa's lavapipe)" has_vulkan_driver
    need vulkan-validationlayers "the Khronos validation layer" has_validation_layer
}

# No distribution packages slangc. Slang's makers ship it in their slangtorch wheel, which has no other part that we use.
provide_slangc() {
    command -v slangc >/dev/null && return
    local version=1.3.22 folder
    folder=$(target_dir)/slangtorch-$version
    if [[ ! -x $folder/slangtorch/bin/slangc ]]; then
        say "Installing slangc in $folder."
        python3 -m pip download --quiet --no-deps --only-binary :all: --dest "$folder" "slangtorch==$version" ||
            fail "slangc could not be installed. Put one on the PATH; the Vulkan SDK has it"
        python3 -m zipfile --extract "$folder"/slangtorch-*.whl "$folder"
        chmod +x "$folder/slangtorch/bin/slangc"
    fi
    export PATH=$folder/slangtorch/bin:$PATH
}

# GDScript's formatter and linter. Debian 12 packages neither.
provide_gdtoolkit() {
    local version=4.5.0 folder
    folder=$(target_dir)/gdtoolkit-$version
    if [[ ! -d $folder/gdtoolkit ]]; then
        say "Installing gdtoolkit in $folder."
        python3 -m pip install --quiet --target "$folder" "gdtoolkit==$version" || fail "gdtoolkit could not be installed"
    fi
    export PYTHONPATH=$folder
}

install_missing() {
    ((${#missing_packages[@]})) || return 0
    local index as_root=()
    say "This machine lacks:"
    for index in "${!missing_packages[@]}"; do
        printf '      %s: %s on Debian and Ubuntu\n' "${missing_things[index]}" "${missing_packages[index]}" >&2
    done
    if ! command -v apt-get >/dev/null; then
        say "Install them with this system's package manager. Going on, in case they are somewhere unusual."
        return
    fi
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "there is no sudo. As root, run: apt-get install ${missing_packages[*]}"
        as_root=(sudo)
    fi
    say "Installing them with ${as_root[*]:+sudo }apt-get."
    # One unreachable source fails the update, and need not be the one that has these packages.
    "${as_root[@]}" apt-get update -qq || say "Not every package list could be updated."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -o DPkg::Lock::Timeout=120 --no-install-recommends "${missing_packages[@]}"
}
