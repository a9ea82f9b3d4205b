# shellcheck shell=bash
# The release that the other parts deploy, its archives, and its build for arm64.

source_copy=$work/source
dist=$source_copy/dist

# copy_source makes a clone that has the working tree's files. GoReleaser wants a remote, and contacts nothing.
copy_source() {
	[[ ! -d $source_copy ]] || return 0
	git clone -q . "$source_copy"
	git -C "$source_copy" remote set-url origin http://127.0.0.1/example/lc_adapter.git
	git -C "$source_copy" ls-files -z | (cd "$source_copy" && xargs -0 rm)
	git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$source_copy"
}

# build_release fills dist, and sets version.
build_release() {
	[[ ! -d $dist ]] || return 0
	copy_source
	(cd "$source_copy" && goreleaser release --snapshot --clean --timeout 1h) >"$work/goreleaser.log" 2>&1
	version=$(grep -oP '"version": ?"\K[^"]+' "$dist/metadata.json")
}

# unpack_archive SYSTEM sets unpacked to the folder of that archive.
unpack_archive() {
	build_release
	unpacked=$work/lc_adapter_${version}_$1
	[[ ! -d $unpacked ]] || return 0
	case $1 in
	windows_*) unzip -q "$dist/${unpacked##*/}.zip" -d "$work" ;;
	*) tar -xzf "$dist/${unpacked##*/}.tar.gz" -C "$work" ;;
	esac
}

need_for_archives() { need_goreleaser && need_kubernetes; }

try_archives() {
	unpack_archive linux_amd64
	(cd "$dist" && sha256sum --check --quiet checksums.txt)
	expect 0 "^lc_adapter $version\$" "$unpacked/lc_adapter" version
	expect_demo_works "$unpacked/lc_adapter"
	expect 0 ' 0 chart\(s\) failed' \
		helm lint --strict "$unpacked/containers/helm" --values "$unpacked/containers/helm/example-values.yaml"
	expect_no_dead_link "$unpacked"
}

expect_no_dead_link() {
	local page link links=0
	while read -r page; do
		while read -r link; do
			[[ -e $(dirname "$page")/$link ]] || fail "$page links to $link, which the archive lacks"
			links=$((links + 1))
		done < <(grep -oP '(\]\(|(href|src)=")(?!https?:)\K[^)"#]+' "$page" || true) # A page may have no link.
	done < <(find "$1" -name '*.md')
	((links > 0)) || fail "the archive has no manual"
	echo "   all $links links lead to a file"
}

need_for_arm64() { need_goreleaser && from_debian qemu-user; }

try_arm64() {
	unpack_archive linux_arm64
	local binary=(env "LC_DEFAULT_STATE_DIR=$work/arm64-state" qemu-aarch64 "$unpacked/lc_adapter")
	expect_demo_works "${binary[@]}"

	start_simulators
	config "$password" >"$work/arm64.yaml"
	serve "${binary[@]}" "$work/arm64.yaml"
	expect_each_once "a first run"
	expect_commands_work "$work/arm64.yaml" "${binary[@]}"
	kill "${servers[-1]}"
	wait "${servers[-1]}" || fail "a clean stop exited with $?"
	serve "${binary[@]}" "$work/arm64.yaml"
	expect_each_once "a restart"
}
