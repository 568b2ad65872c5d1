# Sourced by the other scripts: finds what a fresh machine lacks, says so, and installs it.

cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's and Ubuntu's names.
BUILD_PACKAGES=(build-essential)
DRAWING_PACKAGES=(libvulkan1 mesa-vulkan-drivers libegl1 libegl-mesa0 libgl1-mesa-dri libgles2)
WINDOW_PACKAGES=(libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)
XVFB_PACKAGES=(xvfb xauth)

as_root=()
((EUID == 0)) || as_root=(sudo)

need_packages() {
  [[ $(uname) == Linux ]] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. If what follows fails, install its equivalents of: $*" >&2
    return 0
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep 'ok installed' >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing system packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
  export PATH=$PATH:$HOME/.cargo/bin
  if ! command -v cargo >/dev/null; then
    echo "Farscroll needs Rust 1.100 or later. Install it from https://rustup.rs and run this again." >&2
    exit 1
  fi
}

has_wasm() { [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; }

need_wasm() {
  has_wasm && return 0
  echo "Adding Rust's WebAssembly target with rustup" >&2
  rustup target add wasm32-unknown-unknown && return 0
  echo "The web part needs the target wasm32-unknown-unknown. Where rustup cannot add it, use conda-forge's" \
    "rust and rust-std-wasm32-unknown-unknown, of Rust 1.100 or later." >&2
  return 1
}

# Installing its package would start a web server, so it is only unpacked.
need_nginx() {
  local folder=$PWD/target/nginx
  export PATH=$PATH:/usr/sbin:$folder/usr/sbin
  command -v nginx >/dev/null && return 0
  echo "Unpacking nginx into $folder" >&2
  need_packages libpcre2-8-0
  apt-cache show nginx >/dev/null 2>&1 || "${as_root[@]}" apt-get update -qq
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq nginx nginx-light && for package in *.deb; do dpkg -x "$package" .; done)
}
