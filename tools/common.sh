# shellcheck shell=bash
# Shared by the scripts in this folder: installs packages and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${SWOOP_BUILD:-$root/build}

# Prints the packages of the given steps.
packages_for() {
    awk -v steps=" $* " '!/^#/ && NF && index(steps, " " $1 " ") { print $2 }' \
        "$root/tools/packages.txt"
}

# Without apt, nothing can be installed by name: say which programs and libraries are absent.
name_missing() {
    local missing=() name
    for name in cc meson ninja pkg-config arm-none-eabi-gcc; do
        command -v "$name" >/dev/null || missing+=("$name")
    done
    while read -r name; do
        pkg-config --exists "$name" 2>/dev/null || missing+=("$name")
    done < <(find "$root/meson.build" "$root/src" -name meson.build -exec \
        grep -hv 'required:' {} + | grep -oE "\bdependency\('[^']+" | cut -d"'" -f2 | sort -u)
    [ ${#missing[@]} -eq 0 ] && return
    echo "This system has no apt, so install these (libraries with their headers) and try again:" >&2
    printf '  %s\n' "${missing[@]}" >&2
    echo "tools/packages.txt has the full list under Debian's names." >&2
    exit 1
}

install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        name_missing
        return
    fi
    local missing=() package as_root=()
    for package in $(packages_for "$@"); do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    [ ${#missing[@]} -eq 0 ] && return
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing and there is no sudo. As root, run:" >&2
            echo "  apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# SWOOP_MESON_OPTIONS applies when the build directory is first made.
configure_project() {
    local options
    read -ra options <<<"${SWOOP_MESON_OPTIONS:-}"
    if [ -f "$build/build.ninja" ]; then
        ninja -C "$build" build.ninja >&2
    else
        meson setup "$build" "$root" "${options[@]}" >&2
    fi
}

build_project() {
    configure_project
    ninja -C "$build" >&2
}

# Three of the readers that check the exports are in no Debian package. Their tests skip without
# Node.js 20.
install_readers() {
    local wanted=$root/tests/readers/package.json folder=$build/readers
    cmp -s "$wanted" "$folder/package.json" && return
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || return 0
    install -Dm644 "$wanted" "$folder/package.json"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error >&2 ||
        rm -rf "$folder"
}

build_tests() {
    # Configuring again finds the test tools that a build made by tools/run went without.
    [ ! -f "$build/build.ninja" ] || meson setup --reconfigure "$build" "$root" >/dev/null
    configure_project
    if [ "$(meson introspect --tests "$build")" = '[]' ]; then
        echo "$build has no tests, since it was set up with -Dsim=false or -Dtests=disabled." >&2
        exit 1
    fi
    ninja -C "$build" all meson-test-prereq >&2
    install_readers
}

# Arguments go to `meson test`. The window's tests mostly wait, so more run at once than there are
# cores.
run_tests() {
    local status=0 log=$build/meson-logs/testlog.json
    rm -f "$log"
    MESON_TESTTHREADS=${MESON_TESTTHREADS:-$(($(nproc) + 2))} \
        meson test -C "$build" --print-errorlogs "$@" || status=$?
    [ ! -f "$log" ] || python3 "$root/tools/count_tests.py" "$log"
    return $status
}
