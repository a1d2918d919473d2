# shellcheck shell=bash
# Fetches Debian's arm64 packages without installing them. For make-root and make-kernel, which source it.
# The packages come from DEBIAN_MIRROR, or else from the mirror that this machine's apt uses.

fail() { echo "${0##*/}: $1" >&2; exit 2; }

# Usage: begin DIR RELEASE
# Sets $made, the folder to fill; $tmp; and $apt, the options for a private apt state in which nothing is installed.
begin() {
    [ ! -e "$1" ] || fail "$1 exists. Remove it first."
    local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format "\$(REPO_URI)" "Label: Debian" | sed -n 1p)}
    [ -n "$mirror" ] || fail "apt knows no Debian mirror. Run apt-get update, or set DEBIAN_MIRROR."
    result=$(realpath -m "$1")
    mkdir -p "${result%/*}"
    tmp=$(mktemp -d "$result.XXXXXX")
    trap 'rm -rf "$tmp"' EXIT
    made=$tmp/made
    mkdir -p "$made" "$tmp"/lists/partial "$tmp"/archives/partial
    touch "$tmp/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$tmp/sources.list"
    apt=(-qq -o Dir::State="$tmp" -o Dir::State::status="$tmp/status" -o Dir::Cache="$tmp"
         -o Dir::Etc::SourceList="$tmp/sources.list" -o Dir::Etc::SourceParts=-
         -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)")
    apt-get "${apt[@]}" update --error-on=any
}

# DIR appears only when it is whole.
finish() { mv "$made" "$result"; }
