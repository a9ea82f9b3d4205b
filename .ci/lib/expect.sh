# shellcheck shell=bash
# What every deployment is given, and what is asked of it.

password=sim-password
# An hour is collected, so the receipts cover this.
past_range=(earliest=-50m latest=-10m)

# use_simulators points all that follows at the simulators on a port of loopback, and the port after it.
use_simulators() {
	port=$1
	export LC_API_URL=http://127.0.0.1:$((port + 1)) LC_JWT_URL=http://127.0.0.1:$((port + 1))/jwt
}

# start_simulators runs new ones on this machine.
start_simulators() {
	use_simulators "$(free_port $((18000 + RANDOM % 900 * 2)))"
	serve "$work/simulators" -port "$port"
	fetch=(curl -fsS --noproxy '*')
	eventually tally
}

# config prints one for the simulators. Its arguments are the password and any further lines.
config() {
	cat <<-END
		servicenow:
		  base_url: http://127.0.0.1:$port
		  username: lc.collector
		  password: $1
		  backfill: 1h
		  checkpoint_lag: 5s
		  late_window: 30s
		  poll_interval: 1s
		  client_options:
		    dest_url: ws://127.0.0.1:$((port + 1))/usp
		    identity: {oid: 11111111-1111-4111-8111-111111111111, installation_key: 22222222-2222-4222-8222-222222222222}
		    platform: json
		    sensor_seed_key: deployments
	END
	printf '  %s\n' "${@:2}"
}

# expect CODE PATTERN COMMAND... fails unless the command exits with the code, and prints what matches the pattern.
# The output goes to a file, because Wine's own processes would hold a pipe open for ever.
expect() {
	local code=0
	"${@:3}" >"$work/output.log" 2>&1 </dev/null || code=$?
	((code == $1)) || fail "${*:3}: the exit code is $code, and not $1"
	grep -qE -- "$2" "$work/output.log" || fail "${*:3}: the output lacks $2"
}

# prints PATTERN COMMAND... is for eventually.
prints() {
	local output
	output=$("${@:2}" 2>&1) || true
	echo "$output"
	grep -qE -- "$1" <<<"$output"
}

# tally prints how many rows were written, how many of the first have all arrived, and how many came twice.
tally() { "${fetch[@]}" "http://127.0.0.1:$port/tally"; }

has_arrived() {
	local arrived
	read -r _ arrived _ <<<"$(tally)" && ((arrived >= $1))
}

# expect_no_loss waits until every row that exists by now has arrived. It sets repeated.
expect_no_loss() {
	local counts written
	counts=$(tally)
	read -r written _ <<<"$counts"
	eventually has_arrived "$written"
	counts=$(tally)
	read -r _ _ repeated <<<"$counts"
	echo "   $1: all $written rows arrived, $repeated of them twice"
}

expect_each_once() {
	expect_no_loss "$1"
	((repeated == 0)) || fail "$1: rows were repeated"
}

# expect_commands_work CONFIG COMMAND... tries what an operator runs beside the adapter.
expect_commands_work() {
	local file=$1 binary=("${@:2}")
	expect 0 '^sys_audit ' "${binary[@]}" state show
	expect 0 ' 0 failed' "${binary[@]}" check "$file"
	expect 0 '^PROVEN' "${binary[@]}" verify "$file" "${past_range[@]}"
}

expect_demo_works() { expect 0 ' 0 lost, 0 altered' "$@" demo; }
