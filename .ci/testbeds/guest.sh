#!/usr/bin/env bash
# Runs a command as root in a throwaway machine that boots systemd and D-Bus:
# Debian's cloud kernel in QEMU, emulated and with no network. Needs Debian.
#
#   guest.sh v1|v2 DIR COMMAND [ARG...]
#
# v1 or v2 is the version of cgroups. DIR holds static x86-64 programs, and is on
# the guest's PATH. Prints the command's output and exits with its status, or with
# 125 if the guest gave none within VRB_TIMEOUT seconds (default 900). VRB_PACKAGES
# names more Debian packages to unpack in it.
set -euo pipefail
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

read -ra extra <<<"${VRB_PACKAGES-}"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/vrb/guest${VRB_PACKAGES:+-${VRB_PACKAGES// /-}}

# download DIR PACKAGE...: with all that they depend on, whatever is installed here.
download() {
	mkdir -p "$1/partial"
	apt-get install -qq -y --download-only --no-install-recommends -o Debug::NoLocking=1 \
		-o APT::Sandbox::User="$(id -un)" -o Dir::State::status=/dev/null \
		-o Dir::Cache::archives="$1" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= "${@:2}" >&2
}

unpack() { dpkg --fsys-tarfile "$1" | tar -x --keep-directory-symlink "${@:2}"; }

archive() { (cd "$1" && find . | "$cache/busybox" cpio -o -H newc -R 0:0 2>/dev/null); }

build_system() {
	local root=$tmp/system deb
	apt-cache show linux-image-cloud-amd64 >/dev/null 2>&1 || apt-get update -qq >&2
	download "$tmp/debs" systemd dbus-daemon dbus-system-bus-common busybox-static "${extra[@]}"
	mkdir -p "$cache" "$root"/{usr/{bin,sbin,lib,lib64},dev,proc,sys,run,tmp}
	ln -s usr/{bin,sbin,lib,lib64} "$root"
	for deb in "$tmp"/debs/*.deb; do
		unpack "$deb" -C "$root" --exclude=./usr/share/{doc,man,locale} --exclude=gconv
	done
	cp "$root/bin/busybox" "$cache"
	rm -rf "$root"/lib/systemd/system-generators
	(cd "$tmp" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" \
		"$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ {print $2}')") >&2
	unpack "$tmp"/linux-image-*.deb -O --wildcards './boot/vmlinuz-*' >"$cache/kernel"
	archive "$root" >"$tmp/system.cpio"
	mv "$tmp/system.cpio" "$cache"
}

# write_run ROOT COMMAND...: the files that differ from one run to the next.
write_run() {
	local units=$1/etc/systemd/system command=("${@:2}")
	mkdir -p "$units"
	printf '%s\n' root:x:0:0::/root:/bin/sh messagebus:x:100:100::/:/bin/false nobody:x:65534:65534::/:/bin/false >"$1/etc/passwd"
	printf '%s\n' root:x:0: messagebus:x:100: nogroup:x:65534: >"$1/etc/group"
	echo 0123456789abcdef0123456789abcdef >"$1/etc/machine-id"
	echo ID=debian >"$1/etc/os-release"
	install /dev/stdin "$1/init" <<-'END'
		#!/bin/busybox sh
		for applet in $(/bin/busybox --list); do [ -e /bin/$applet ] || /bin/busybox ln -s busybox /bin/$applet; done
		chmod 1777 /tmp
		ln -s /run /var/run
		exec /lib/systemd/systemd
	END
	cat >"$units/dbus.socket" <<-END
		[Unit]
		DefaultDependencies=no
		[Socket]
		ListenStream=/run/dbus/system_bus_socket
	END
	cat >"$units/dbus.service" <<-END
		[Unit]
		DefaultDependencies=no
		Requires=dbus.socket
		[Service]
		Type=notify
		ExecStart=/usr/bin/dbus-daemon --system --address=systemd: --nofork --nopidfile --systemd-activation
	END
	cat >"$units/run.service" <<-END
		[Unit]
		DefaultDependencies=no
		Requires=dbus.service
		After=dbus.service
		[Service]
		ExecStart=/run.sh
		# Keeps the cpu controller handed down from the top.
		CPUWeight=100
	END
	# Three serial ports keep the kernel's messages, the output and the status apart.
	install /dev/stdin "$1/run.sh" <<-END
		#!/bin/sh
		export PATH=/programs:/bin:/sbin VRB_GUEST=$version
		stty -F /dev/ttyS1 raw 115200
		stty -F /dev/ttyS2 raw
		until busctl status org.freedesktop.systemd1 >/dev/null 2>&1; do sleep 1; done
		${command[*]@Q} </dev/null >/dev/ttyS1 2>&1
		echo \$? >/dev/ttyS2
		stty -F /dev/ttyS1 raw # waits for the output to drain
		busybox reboot -f
	END
}

[[ $# -ge 3 && $1 =~ ^v[12]$ && -d $2 ]] || die "usage: v1|v2 DIR COMMAND [ARG...]"
version=$1
need qemu-system-x86_64:qemu-system-x86
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
[[ -f $cache/system.cpio ]] || build_system
write_run "$tmp/run" "${@:3}"
cp -r "$2" "$tmp/run/programs"
chmod -R a+rX "$tmp/run"
archive "$tmp/run" | cat "$cache/system.cpio" - >"$tmp/initrd"

timeout --foreground "${VRB_TIMEOUT:-900}" qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 1536 \
	-nodefaults -nic none -display none -no-reboot -kernel "$cache/kernel" -initrd "$tmp/initrd" \
	-append "console=ttyS0 quiet panic=-1 systemd.unit=run.service systemd.unified_cgroup_hierarchy=$((${version#v} - 1))" \
	-serial "file:$tmp/console" -serial stdio -serial "file:$tmp/status" </dev/null || true
if [[ ! -s $tmp/status ]]; then
	echo "${0##*/}: the guest gave no status" >&2
	tail -n 30 "$tmp/console" >&2 || true
	exit 125
fi
exit "$(<"$tmp/status")"
