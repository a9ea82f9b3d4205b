# shellcheck shell=bash
# What .ci/configs and .ci/deployments share. Tools are kept in ~/.cache/lc_adapter, and all else is thrown away.

cache=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/lc_adapter
work=$(mktemp -d)
servers=()
# cleanups are the commands that stop what is no child of this script.
cleanups=()

finish() {
	local code=$?
	stop_servers
	if ((code != 0)); then
		tail -n 10 "$work"/*.log 2>/dev/null || true
	fi
	rm -rf "$work" || true
	exit "$code"
}
trap finish EXIT
set -o errtrace
trap 'echo "FAILED: $BASH_COMMAND, in ${FUNCNAME[*]}" >&2' ERR

step() { echo "== $1 (at ${SECONDS}s)"; }
fail() { echo "FAILED: $*" >&2 && exit 1; }

# eventually retries a command for three minutes.
eventually() {
	local deadline=$((SECONDS + 180))
	until "$@" >"$work/attempt.log" 2>&1; do
		((SECONDS < deadline)) || fail "$*"
		sleep 0.5
	done
}

# serve starts a server that lasts until stop_servers, or as long as the script.
serve() {
	"$@" >"$work/${1##*/}.log" 2>&1 &
	servers+=($!)
}

stop_servers() {
	local cleanup
	for cleanup in "${cleanups[@]}"; do
		$cleanup >/dev/null 2>&1 || true
	done
	cleanups=()
	if ((${#servers[@]})); then
		disown -a
		kill -9 "${servers[@]}" 2>/dev/null || true # Their data is thrown away.
	fi
	servers=()
}

# free_port is below the range that the kernel hands out, so that no client takes it meanwhile.
free_port() {
	local port=$1
	while grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do port=$((port + 1)); done
	echo "$port"
}

# with_retries gives a download three tries.
with_retries() {
	for _ in 1 2 3; do
		"$@" && return
		sleep 5
	done
	return 1
}

# from_conda puts packages of conda-forge on the PATH, and installs them first if need be.
from_conda() {
	local tools
	tools=$cache/tools-$(echo "$*" | cksum | cut -d' ' -f1)
	[[ -e $tools/complete ]] || with_retries create_environment "$tools" "$@" || return
	PATH=$tools/bin:$PATH
}

# create_environment FOLDER PACKAGE... starts afresh, and marks the folder once it has all of them.
create_environment() {
	rm -rf "$1"
	micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" && touch "$1/complete"
}

# from_debian installs those of some packages that are missing, which needs root.
from_debian() {
	dpkg --status "$@" >/dev/null 2>&1 && return
	apt-get update -qq || true # A source that is down matters only if the installation fails.
	DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "$@" >"$work/apt.log"
}

# unpack_debian unpacks a package into a folder. That needs no root, and starts no server.
unpack_debian() {
	local package=$1 folder=$2
	local apt=(apt-get -qq -o "Dir::State::Lists=$work/apt" -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)")
	mkdir -p "$work/apt/partial" "$(dirname "$folder")"
	"${apt[@]}" update || true
	(cd "$work" && "${apt[@]}" download "$package" && dpkg-deb -x "$package"_*.deb "$package.unpacked") &&
		mv "$work/$package.unpacked" "$folder"
}

need_goreleaser() { from_conda goreleaser=2.11.2; }

# need_kubernetes is for start_cluster.
need_kubernetes() {
	from_conda kubernetes-helm=4.2.0 kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
}
