# shellcheck shell=bash
# The build for Windows, and its service, under Wine.
# Wine restarts no service and enforces no access list, so those two still need Windows.

need_for_windows() { need_goreleaser && from_debian wine wine64 binutils unzip; }

make_wine_prefix() {
	export WINEPREFIX=$work/wine WINEDEBUG=-all,err+eventlog WINEDLLOVERRIDES='mscoree,mshtml='
	mkdir "$WINEPREFIX"
	cleanups+=("wineserver -k")
	boot_wine

	# Wine 8 lacks a library that Go needs. This one forwards its only function.
	printf '%s\n' 'LIBRARY bcryptprimitives' EXPORTS 'ProcessPrng = advapi32.SystemFunction036' >"$work/forward.def"
	ld -m i386pep --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$work/forward.def"
}

# boot_wine starts the services, as Wine's first program does. A wineboot of ours would start a second service manager.
# What a service writes to the event log goes to this program's output.
boot_wine() {
	wineserver -p
	wine cmd /c exit >>"$work/wine.log" 2>&1 </dev/null
}

# build_for_wine makes the one change that Wine needs. It calls its user the owner of every folder, which the release refuses.
build_for_wine() {
	local file=$PWD/containers/lc_adapter/internal/service/folder_windows.go
	sed 's/if !isAdministratorsOrSystem(owner) {/if owner == nil {/' "$file" >"$work/folder_windows.go"
	echo "{\"Replace\": {\"$file\": \"$work/folder_windows.go\"}}" >"$work/overlay.json"
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 \
		go build -buildvcs=false -trimpath -overlay "$work/overlay.json" -o "$work/for_wine.exe" ./containers/lc_adapter
}

try_windows() {
	unpack_archive windows_amd64
	start_simulators
	make_wine_prefix
	build_for_wine
	local release=(wine "$unpacked/lc_adapter.exe") changed=(wine "$work/for_wine.exe")
	local file='C:\config.yaml' saved=$WINEPREFIX/drive_c/config.yaml
	expect 0 "^lc_adapter $version" "${release[@]}" version
	expect_demo_works "${release[@]}"

	# The release's service cannot open its folder here. Both -install and the event log must say so.
	config "$password" >"$saved"
	expect 1 'belongs to neither Administrators nor SYSTEM' "${release[@]}" -install:closed "$file"
	eventually grep 'The service closed cannot start: .*belongs to neither' "$work/wine.log"

	config wrong-password >"$saved"
	expect 77 'refused the login' "${changed[@]}" -install:logs "$file"
	config env://NO_SUCH_VARIABLE >"$saved"
	expect 78 'NO_SUCH_VARIABLE' "${changed[@]}" -install:logs "$file"
	config "$password" >"$saved"
	expect 1 'healthcheck: ' "${changed[@]}" -install:logs "$file" "healthcheck=127.0.0.1:$port"

	expect 0 'Installed and started' "${changed[@]}" -install:logs "$file"
	expect_each_once "the service"
	expect_commands_work "$file" env 'LC_DEFAULT_STATE_DIR=C:\ProgramData\lc_adapter\logs' "${release[@]}"
	expect 0 'Removed' "${changed[@]}" -remove:logs
	expect 0 'Installed and started' "${changed[@]}" -install:logs "$file"
	expect_each_once "a second installation"

	wineserver -k
	wineserver -w
	boot_wine
	expect_no_loss "a power cut"
}
