#!/bin/bash
# What services/build and stacks/build share: they make Docker images from Debian's files, with no registry.

apt_get() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" "$@"
}

install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing Debian's ${missing[*]}."
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Prints the shared libraries that the programs and libraries among these paths need.
libraries() {
  # ldd fails on scripts and static programs, which need none.
  { find -L "$@" -type f \( -perm -u+x -o -name '*.so' \) -exec ldd {} + 2>/dev/null || true; } |
    awk '/^\t/ { for (i = 1; i <= NF; i++) if ($i ~ /^\/(usr\/)?lib/) print $i }' | sort -u
}

# Makes an image that runs as nobody from a folder, this machine's files that are named on standard input, and the
# libraries that those and the folder's programs need: import_image NAME FOLDER [DOCKERFILE_LINE...]
import_image() {
  local name=$1 root=$2 line files changes=()
  shift 2
  for line in 'USER 65534:65534' "$@"; do changes+=(-c "$line"); done
  mapfile -t files
  { printf '%s\n' "${files[@]}" && libraries "${files[@]}" "$root"; } |
    xargs cp -RL --preserve=timestamps --parents -t "$root"
  mkdir -p "$root"/{data,etc,tmp}
  echo 'nobody:x:65534:65534::/tmp:/bin/sh' >"$root/etc/passwd"
  chmod -R a+rX "$root"
  chmod 1777 "$root"/{data,tmp}
  tar -C "$root" --owner=0 --group=0 -c . | docker import "${changes[@]}" - "$name" >/dev/null
}
