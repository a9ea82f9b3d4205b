# shellcheck shell=bash
# start_cluster runs a control plane on loopback. It has no node. It sets api_port and KUBECONFIG.
start_cluster() {
	local etcd peer token=$RANDOM$RANDOM$RANDOM$RANDOM
	etcd=http://127.0.0.1:$(free_port $((22000 + RANDOM % 2000)))
	peer=http://127.0.0.1:$(free_port $((25000 + RANDOM % 2000)))
	api_port=$(free_port $((28000 + RANDOM % 2000)))
	unset "${!HELM_@}" "${!KUBERNETES_@}" http_proxy https_proxy HTTP_PROXY HTTPS_PROXY
	export KUBECONFIG=$work/kubeconfig KUBECACHEDIR=$work/cache HELM_CACHE_HOME=$work/helm HELM_CONFIG_HOME=$work/helm HELM_DATA_HOME=$work/helm

	openssl genrsa -out "$work/accounts.key" 2048 2>/dev/null
	echo "$token,admin,admin,system:masters" >"$work/tokens.csv"
	serve etcd --data-dir "$work/etcd" --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
		--listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
	eventually curl -fsS --noproxy '*' "$etcd/health"
	# The watch cache needs progress notices that this etcd does not send.
	serve kube-apiserver --watch-cache=false --etcd-servers "$etcd" --bind-address 127.0.0.1 --secure-port "$api_port" --cert-dir "$work/certs" \
		--advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 \
		--token-auth-file "$work/tokens.csv" --service-account-issuer https://127.0.0.1 \
		--service-account-key-file "$work/accounts.key" --service-account-signing-key-file "$work/accounts.key"
	cat >"$KUBECONFIG" <<-END
		apiVersion: v1
		kind: Config
		current-context: test
		clusters: [{name: test, cluster: {server: "https://127.0.0.1:$api_port", certificate-authority: $work/certs/apiserver.crt}}]
		users: [{name: test, user: {token: "$token"}}]
		contexts: [{name: test, context: {cluster: test, user: test, namespace: adapters}}]
	END
	chmod 600 "$KUBECONFIG"
	eventually kubectl get --raw /readyz
	serve kube-controller-manager --kubeconfig "$KUBECONFIG" --secure-port 0 --leader-elect=false --feature-gates WatchListClient=false \
		--controllers statefulset,serviceaccount,persistentvolume-binder,garbagecollector
	kubectl create namespace adapters
	kubectl label namespace adapters pod-security.kubernetes.io/enforce=restricted
	eventually kubectl get serviceaccount default
}
