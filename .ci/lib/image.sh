# shellcheck shell=bash
# The image, built by buildah and run by podman. Neither needs a daemon, and no image is pulled.

export CONTAINERS_STORAGE_CONF=$work/storage.conf
cat >"$CONTAINERS_STORAGE_CONF" <<END
[storage]
driver = "vfs"
graphroot = "$work/storage"
runroot = "$work/storage-run"
END

need_for_image() { ((EUID == 0)) && from_debian buildah podman runc; }

# runc and cgroupfs also work on a machine that has no systemd, or has hybrid cgroups.
podman() { command podman --runtime runc --cgroup-manager cgroupfs --events-backend none --tmpdir "$work/podman" "$@"; }

# build_image builds the real Dockerfile. Its Go image is a stand-in, which borrows this machine's /usr and Go.
build_image() {
	podman image exists lc_adapter && return
	copy_source
	local root=$work/golang builder
	mkdir -p "$root/etc/ssl/certs" "$root/tmp"
	cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"
	ln -s usr/bin usr/lib usr/lib64 "$root"
	builder=$(buildah from scratch)
	buildah copy --quiet "$builder" "$root" / >/dev/null
	buildah config --env PATH=/goroot/bin:/bin --env GOPATH=/go --env GOCACHE=/gocache --env GOPROXY=off "$builder"
	buildah commit --quiet --rm "$builder" golang:1.26 >/dev/null

	go mod download
	build_dockerfile --tag lc_adapter
}

build_dockerfile() {
	buildah build --pull-never --network host --isolation chroot -f containers/Dockerfile "$@" \
		-v /usr:/usr:ro -v "$(go env GOROOT):/goroot:ro" -v "$(go env GOMODCACHE):/go/pkg/mod" -v "$(go env GOCACHE):/gocache" \
		"$source_copy" >"$work/buildah.log" 2>&1
}

# Podman's default limits may be more than a sandbox allows.
sandbox_flags=(--pull never --network host --ulimit nofile=1024:1024 --ulimit nproc=1024:1024)

# run_container has the arguments of docs/install.md. Without --read-only-tmpfs=false podman would add a /tmp, as Docker does not.
run_container() {
	podman run "${sandbox_flags[@]}" --read-only-tmpfs=false \
		-e LC_API_URL -e LC_JWT_URL -e "SERVICENOW_PASSWORD=$password" \
		-d --name lc_adapter --restart always --read-only --stop-timeout 40 \
		-v lc_adapter:/var/lib/lc_adapter -v "$work/config:/etc/lc_adapter:ro" \
		lc_adapter /etc/lc_adapter/config.yaml >/dev/null
}

# remove_containers also removes the cgroups that podman leaves behind. rmdir spares any that is in use.
remove_containers() {
	podman rm --all --force --time 0
	find /sys/fs/cgroup -depth -type d -path '*/libpod_parent*' -exec rmdir {} +
}

try_image() {
	build_image
	start_simulators
	mkdir "$work/config"
	config env://SERVICENOW_PASSWORD >"$work/config/config.yaml"
	cleanups+=(remove_containers)
	run_container
	expect_each_once "a first run"

	local inside=(podman exec lc_adapter /lc_adapter) commit
	commit=$(git rev-parse --short=12 HEAD)
	[[ -z $(git tag --points-at HEAD) ]] || commit=$(git tag --points-at HEAD | sed 's/^v//;q')
	expect 0 "^lc_adapter .*$commit" "${inside[@]}" version
	expect 0 "lc_adapter is starting.* version=.*$commit" podman logs lc_adapter
	expect 0 '^Uid:\s+65532\s' cat "/proc/$(podman inspect --format '{{.State.Pid}}' lc_adapter)/status"
	expect 1 'read-only file system' "${inside[@]}" demo assess --html /tmp/page.html
	expect_commands_work /etc/lc_adapter/config.yaml "${inside[@]}"
	expect_demo_works "${inside[@]}"

	# Many editors save by putting a new file in the old one's place.
	config env://SERVICENOW_PASSWORD "name: edited" >"$work/config/new"
	mv "$work/config/new" "$work/config/config.yaml"
	podman kill --signal HUP lc_adapter >/dev/null
	eventually prints 'msg=collecting adapter=edited' podman logs lc_adapter
	expect_each_once "a reload"

	podman stop lc_adapter >/dev/null
	expect 0 '^0$' podman inspect --format '{{.State.ExitCode}}' lc_adapter
	podman rm lc_adapter >/dev/null
	run_container
	expect_each_once "a new container on the same volume"

	build_dockerfile --tag as_released --build-arg VERSION=1.2.3
	expect 0 '^lc_adapter 1\.2\.3$' podman run --rm "${sandbox_flags[@]}" as_released version
}
