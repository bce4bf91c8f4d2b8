#!/usr/bin/env bash
# Works in a fresh clone of HEAD, on a Debian that has nothing but apt. Run it as root. It follows
# the README, or else runs a script, which finds the files beside it in /given.
#
#     tests/minimal_debian.sh [SCRIPT]
#
# Packages come from wherever this machine's apt and pip get theirs.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wordpiece/debootstrap

install_debian() {
    local mirror release
    read -r mirror release < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
        'Label: Debian' 'Created-By: Packages' | sort -k2,2 | sed -n 1p) ||
        { echo "apt knows no Debian mirror: run apt-get update, on Debian" >&2; exit 1; }
    mkdir -p "$cache"
    debootstrap --variant=minbase --cache-dir="$cache" "$release" "$system" "$mirror" >/dev/null
    apt-config dump Acquire | sed -n '/::Proxy/p' >"$system/etc/apt/apt.conf.d/proxy"
    echo force-unsafe-io >"$system/etc/dpkg/dpkg.cfg.d/throwaway"
    cp /etc/hosts "$system/etc/"
    mount -t proc proc "$system/proc"
    mount -t devpts -o newinstance devpts "$system/dev/pts" # The progress bar's tests open a terminal.
}

# Sets $settings to the variables that lead pip to its index.
copy_pip_settings() {
    settings=()
    local index certificates name
    index=${PIP_INDEX_URL:-$(python3 -m pip config get global.index-url 2>/dev/null || true)}
    certificates=${PIP_CERT:-$(python3 -m pip config get global.cert 2>/dev/null || true)}
    [ -z "$index" ] || settings+=("PIP_INDEX_URL=$index")
    if [ -n "$certificates" ]; then
        cp "$certificates" "$system/etc/pip-certificates.pem"
        settings+=(PIP_CERT=/etc/pip-certificates.pem)
    fi
    for name in http_proxy https_proxy no_proxy; do
        [ -z "${!name:-}" ] || settings+=("$name=${!name}")
    done
}

inside() {
    echo "\$ $*"
    chroot "$system" env -i --chdir=/root/wordpiece HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
        "${settings[@]}" "$@"
}

# The work is done in namespaces of its own, so its mounts and processes are gone before the folder
# is removed.
if [ "${1:-}" != --inside ]; then
    system=$(mktemp -d)
    trap 'rm -rf --one-file-system "$system"' EXIT
    chmod 755 "$system"
    unshare --mount --pid --kill-child "$0" --inside "$system" "$@"
    exit
fi

system=$2
install_debian
copy_pip_settings
git clone --quiet --no-hardlinks "$checkout" "$system/root/wordpiece"
if [ $# = 3 ]; then
    mkdir "$system/given"
    mount --bind "$(dirname "$3")" "$system/given"
    inside bash -eux "/given/$(basename "$3")"
    exit
fi
inside ./dev run squad --train_file=examples/squad-sample.json --output_dir=out
inside ./dev run inspect out/train.tf_record
inside ./dev test
