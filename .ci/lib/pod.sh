# shellcheck shell=bash
# The Helm chart as a pod. The control plane runs here, and the guest is its one node.
# kubectl's logs and exec would have the API server dial the guest, so the guest's own tools stand in for them.

need_for_pod() {
	need_for_image && need_guest && need_kubernetes && from_conda kubernetes-node=1.34.3 && from_debian busybox-static
}

# load_images gives the guest the adapter's image, and one that holds a pod's namespaces open.
load_images() {
	local builder name
	builder=$(buildah from scratch)
	buildah copy --quiet "$builder" /bin/busybox /busybox >/dev/null
	buildah config --entrypoint '["/busybox", "sleep", "inf"]' "$builder"
	buildah commit --quiet --rm "$builder" pause:test >/dev/null
	podman tag lc_adapter lc_adapter:test # The kubelet would pull an image that is tagged latest.
	for name in pause lc_adapter; do
		podman save --quiet "localhost/$name:test" | in_guest ctr -n k8s.io images import - >/dev/null
	done
}

start_containerd() {
	put_in_guest 644 /etc/containerd/config.toml <<-END
		version = 2
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "localhost/pause:test"
		disable_apparmor = true
		cni.bin_dir = "/usr/lib/cni"
	END
	put_in_guest 644 /etc/cni/net.d/pods.conflist <<-END
		{"cniVersion": "0.4.0", "name": "pods", "plugins": [
		{"type": "bridge", "bridge": "pods", "isGateway": true, "ipam": {"type": "host-local", "subnet": "10.88.0.0/24"}}]}
	END
	in_guest modprobe -a overlay bridge veth
	in_guest systemctl start containerd
}

start_node() {
	ssh "${ssh_options[@]}" -O forward -R "$api_port:127.0.0.1:$api_port" root@127.0.0.1
	kubectl config view --raw --flatten | put_in_guest 600 /etc/kubeconfig
	put_in_guest 755 /usr/local/sbin/kubelet <"$(command -v kubelet)"
	put_in_guest 644 /etc/kubelet.yaml <<-END
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		address: 127.0.0.1
		authentication: {webhook: {enabled: false}}
		authorization: {mode: AlwaysAllow}
		resolvConf: ""
		makeIPTablesUtilChains: false
	END
	in_guest systemd-run -q --unit kubelet kubelet --config /etc/kubelet.yaml --kubeconfig /etc/kubeconfig
	serve kube-scheduler --kubeconfig "$KUBECONFIG" --secure-port 0 --leader-elect=false --feature-gates WatchListClient=false
	eventually kubectl wait --for=condition=Ready node/guest
	kubectl taint node guest node.kubernetes.io/not-ready-

	in_guest mkdir /volume
	kubectl create -f - <<-END
		{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "state"}, "spec": {
		"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "local": {"path": "/volume"},
		"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchFields": [
		{"key": "metadata.name", "operator": "In", "values": ["guest"]}]}]}}}}
	END
}

# adapter_container prints the id of the pod's container.
adapter_container() {
	kubectl get pod logs-prod-0 -o 'jsonpath={.status.containerStatuses[?(@.state.running)].containerID}' | grep -oP '//\K.+'
}

in_pod() { in_guest ctr -n k8s.io task exec --exec-id "command$RANDOM" "$(adapter_container)" "$@"; }

# connect_pod waits for a pod, and relays the simulators' ports into its own loopback.
connect_pod() {
	local process relayed
	eventually adapter_container
	eventually in_guest pgrep -x lc_adapter
	process=$(in_guest pgrep -xo lc_adapter)
	for relayed in "$port" $((port + 1)); do
		in_guest test -S "/run/relay-$relayed" ||
			in_guest systemd-run -q socat "UNIX-LISTEN:/run/relay-$relayed,fork" "TCP:127.0.0.1:$relayed"
		in_guest systemd-run -q nsenter -t "$process" -n socat "TCP-LISTEN:$relayed,bind=127.0.0.1,fork" "UNIX:/run/relay-$relayed"
	done
	eventually kubectl wait --for=condition=Ready pod/logs-prod-0
}

# install_chart takes the adapter's name.
install_chart() {
	{
		echo "image: localhost/lc_adapter:test"
		echo "adapters:"
		echo "  prod:"
		echo "    existingSecret: servicenow"
		echo "    env: [{name: LC_API_URL, value: '$LC_API_URL'}, {name: LC_JWT_URL, value: '$LC_JWT_URL'}]"
		config file:///secrets/password "name: $1" | sed 's/^servicenow:/config:/; s/^/    /'
	} >"$work/values.yaml"
	helm upgrade --install logs containers/helm --values "$work/values.yaml" >/dev/null
}

# replace_pod runs a command, and waits until a new pod has taken the old one's place.
replace_pod() {
	local old
	old=$(adapter_container)
	is_replaced() { local now && now=$(adapter_container) && [[ $now != "$old" ]]; }
	"$@"
	eventually is_replaced
	connect_pod
}

try_pod() {
	build_image
	start_guest
	start_containerd
	load_images
	start_cluster
	start_node

	kubectl create secret generic servicenow "--from-literal=password=$password"
	install_chart first
	connect_pod
	expect_each_once "a first pod"
	expect_commands_work /config/config.yaml in_pod /lc_adapter

	replace_pod install_chart edited
	expect_each_once "an upgrade"
	replace_pod kubectl rollout restart statefulset/logs-prod
	expect_each_once "a restart"

	helm uninstall logs >/dev/null
	eventually kubectl wait --for=delete pod/logs-prod-0
	install_chart first
	connect_pod
	expect_each_once "a second installation, on the same volume"
}
