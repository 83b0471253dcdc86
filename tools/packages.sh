# shellcheck shell=bash
# Installs system packages; sourced by the other scripts.

# What SDL3 is built with.
# shellcheck disable=SC2034
sdl_packages=(cmake make lib{x11,xext,xcursor,xi,xfixes,xrandr,xss,xtst}-dev)

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# system PACKAGE...: installs those of these Debian packages that are missing.
system() {
  local p missing=()
  if ! command -v apt-get >/dev/null; then
    echo "note: there is no apt here, so this system's equivalents of these must be installed: $*" >&2
    return
  fi
  for p; do [[ $(dpkg-query -Wf '${db:Status-Status}' "$p" 2>/dev/null) == installed ]] || missing+=("$p"); done
  ((${#missing[@]})) || return 0
  echo "installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}
