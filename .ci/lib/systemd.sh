# shellcheck shell=bash
# The deb, the rpm and the archive's unit, in the guest.

need_for_systemd() { need_goreleaser && need_guest; }

service_config=/etc/lc_adapter/config.yaml

# journal prints what the unit has logged since the last mark_journal.
journal() { in_guest journalctl -u lc_adapter -o cat --after-cursor "$cursor"; }
mark_journal() { cursor=$(in_guest journalctl -n 0 -q --show-cursor | sed 's/^-- cursor: //'); }
unit_says() { in_guest systemctl show lc_adapter --value -p "$1"; }
expect_unit() { expect 0 "^$2\$" unit_says "$1"; }

# set_config takes the arguments of config.
set_config() {
	config "$@" | put_in_guest 600 "$service_config"
	mark_journal
}

try_systemd() {
	unpack_archive linux_amd64
	start_guest
	put_in_guest 644 /root/package.deb <"$(echo "$dist"/*_amd64.deb)"
	put_in_guest 644 /root/package.rpm <"$(echo "$dist"/*.x86_64.rpm)"

	expect 0 "write a config" in_guest dpkg -i /root/package.deb
	try_starts_that_fail
	try_a_running_service
	try_package "dpkg -i /root/package.deb" "dpkg -r lc-adapter"

	in_guest rpm --quiet -i --nodeps /root/package.rpm
	in_guest systemctl -q enable --now lc_adapter
	try_package "rpm -U --force --nodeps /root/package.rpm" "rpm -e lc-adapter"

	# As on a new host, root has copied the state's files.
	in_guest sh -ec 'cp -r /var/lib/lc_adapter/. /root/state; rm -r /var/lib/lc_adapter /var/lib/private/lc_adapter'
	in_guest cp -r /root/state /var/lib/lc_adapter
	put_in_guest 755 /usr/local/bin/lc_adapter <"$unpacked/lc_adapter"
	put_in_guest 644 /etc/systemd/system/lc_adapter.service <"$unpacked/containers/systemd/lc_adapter.service"
	in_guest systemctl -q enable --now lc_adapter
	expect_each_once "the archive's binary and unit, on a copy of the state"

	in_guest systemctl kill -s KILL lc_adapter
	eventually prints '^1$' unit_says NRestarts
	expect_no_loss "a kill"
}

try_starts_that_fail() {
	mark_journal
	expect 1 'failed' in_guest systemctl start lc_adapter
	expect 0 "$service_config.*No such file" journal
	expect_unit ActiveState failed
	expect 78 "$service_config, does not exist" in_guest sudo lc_adapter verify earliest=-1h

	set_config "$password" "page_size: many"
	expect 1 'failed' in_guest systemctl start lc_adapter
	expect 0 'page_size' journal
	expect_unit ActiveState failed

	set_config wrong-password
	in_guest systemctl start lc_adapter
	eventually prints '^failed$' unit_says ActiveState
	expect_unit ExecMainStatus 77
}

try_a_running_service() {
	put_in_guest 600 /etc/lc_adapter/environment <<-END
		SERVICENOW_PASSWORD="$password"
		LC_API_URL=$LC_API_URL
		LC_JWT_URL=$LC_JWT_URL
	END
	set_config env://SERVICENOW_PASSWORD
	in_guest systemctl -q enable --now lc_adapter
	expect_each_once "a first run"
	expect 0 "lc_adapter is starting.* version=$version" journal
	expect_commands_work "$service_config" in_guest sudo lc_adapter
	expect 0 '^PROVEN' in_guest sudo lc_adapter verify "${past_range[@]}"
	expect 0 ' 0 failed' in_guest sudo lc_adapter check
	expect 78 'use sudo' in_guest sudo -u nobody lc_adapter state show
	expect 1 'Permission denied' in_guest sudo -u nobody cat /run/lc_adapter/config.yaml

	set_config env://SERVICENOW_PASSWORD "name: edited"
	in_guest systemctl reload lc_adapter
	eventually prints 'the config was reloaded.* changed=1' journal
	set_config env://SERVICENOW_PASSWORD "page_size: many"
	in_guest systemctl reload lc_adapter
	eventually prints 'the old one keeps running' journal
	expect_each_once "a reload, and one that is refused"

	in_guest systemctl stop lc_adapter
	expect_unit Result success
	echo "$password" | put_in_guest 600 /etc/lc_adapter/password
	put_in_guest 644 /etc/systemd/system/lc_adapter.service.d/override.conf <<-END
		[Service]
		LoadCredential=password:/etc/lc_adapter/password
	END
	in_guest systemctl daemon-reload
	set_config file:///run/credentials/lc_adapter.service/password
	in_guest systemctl start lc_adapter
	expect_each_once "a stop, and a start with a credential"
	expect 0 '^PROVEN' in_guest sudo lc_adapter verify "${past_range[@]}"
}

# try_package UPGRADE REMOVE expects the running service to be restarted by the first command, and ended by the second.
try_package() {
	local before
	before=$(unit_says MainPID)
	in_guest sh -c "$1" >/dev/null
	expect_unit ActiveState active
	[[ $(unit_says MainPID) != "$before" ]] || fail "$1 did not restart the service"
	expect_each_once "$1"

	in_guest sh -c "$2" >"$work/remove.log" 2>&1
	expect_unit LoadState not-found
	expect 1 '^0$' in_guest pgrep -c lc_adapter
	expect 0 state.db in_guest ls /var/lib/lc_adapter/ "$service_config"
	expect 2 'No such file' in_guest ls /etc/systemd/system/multi-user.target.wants/lc_adapter.service
}
