# shellcheck shell=bash
# A small Debian 12 under QEMU, with a real systemd. It reaches no network, and its disk is as new at each boot.

guest_packages=systemd,systemd-sysv,dbus,udev,kmod,procps,iproute2,curl,ca-certificates,sudo,openssh-server,rpm
guest_packages+=,containerd,runc,containernetworking-plugins,socat

need_guest() {
	((EUID == 0)) && from_debian debootstrap qemu-system-x86 e2fsprogs openssh-client kmod || return
	guest=$cache/guest-$({ echo "$guest_packages" && declare -f make_guest; } | cksum | cut -d' ' -f1)
	[[ -e $guest/disk.img ]] || make_guest >"$work/make_guest.log" 2>&1
}

# make_guest takes Debian's cloud kernel, which has NVMe and ext4 built in and so needs no initrd.
make_guest() {
	local root=$work/root kernel
	rm -rf "$guest"
	mkdir -p "$guest"
	debootstrap --variant=minbase "--include=$guest_packages" bookworm "$root" || return
	kernel=$(apt-cache depends linux-image-cloud-amd64 | grep -om1 'linux-image-[0-9].*')
	unpack_debian "$kernel" "$work/kernel" || return
	cp "$work"/kernel/boot/vmlinuz-* "$guest/vmlinuz"
	cp -r "$work/kernel/lib/modules" "$root/usr/lib/"
	depmod -b "$root" "${kernel#linux-image-}"

	ssh-keygen -q -t ed25519 -N '' -f "$guest/key"
	install -D -m 600 "$guest/key.pub" "$root/root/.ssh/authorized_keys"
	echo guest >"$root/etc/hostname"
	echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
	cat >"$root/etc/systemd/system/way-in.service" <<-END
		[Service]
		Type=oneshot
		ExecStart=modprobe -a virtio_pci virtio_net
		ExecStart=ip address add 10.0.2.15/24 dev eth0
		ExecStart=ip link set eth0 up
		[Install]
		WantedBy=multi-user.target
	END
	systemctl --root "$root" enable way-in
	systemctl --root "$root" disable containerd
	mke2fs -q -t ext4 -d "$root" "$guest/disk.new" 4G && mv "$guest/disk.new" "$guest/disk.img"
}

# start_guest boots it in software, and starts the simulators on its loopback.
start_guest() {
	ssh_port=$(free_port $((31000 + RANDOM % 1000)))
	serve qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 2048 -display none -serial stdio -monitor none \
		-kernel "$guest/vmlinuz" -append 'root=/dev/nvme0n1 rw net.ifnames=0 console=ttyS0 quiet' \
		-drive "file=$guest/disk.img,format=raw,if=none,id=disk,snapshot=on" -device nvme,drive=disk,serial=1 \
		-nic "user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:$ssh_port-:22"
	ssh_options=(-F none -p "$ssh_port" -i "$guest/key" -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
		-o LogLevel=error -o ConnectTimeout=10 -o "ControlPath=$work/ssh-$ssh_port")
	eventually in_guest true
	serve ssh "${ssh_options[@]}" -M -N root@127.0.0.1 # The commands share this connection.
	eventually ssh "${ssh_options[@]}" -O check root@127.0.0.1

	use_simulators 18080
	put_in_guest 755 /usr/local/sbin/simulators <"$work/simulators"
	put_in_guest 644 /etc/systemd/system/simulators.service <<-END
		[Service]
		ExecStart=simulators -port $port
	END
	in_guest systemctl start simulators
	fetch=(in_guest curl -fsS)
	eventually tally
}

in_guest() { ssh "${ssh_options[@]}" root@127.0.0.1 -- "${@@Q}"; }

# put_in_guest MODE PATH writes standard input to a file.
put_in_guest() { in_guest install -D -m "$1" /dev/stdin "$2"; }
