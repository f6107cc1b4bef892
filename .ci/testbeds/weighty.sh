#!/usr/bin/env bash
# Runs a command with the highest CPU weight, so that the latency it measures is
# not that of whatever else the machine is doing. That needs root and cgroup v1;
# elsewhere it just runs the command.
set -euo pipefail
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

[[ -w /sys/fs/cgroup/cpu/cpu.shares ]] || exec "$@"
name=vrb-weighty-$$
trap remove_cgroups EXIT
trap 'exit 1' HUP INT TERM
mkdir "/sys/fs/cgroup/cpu/$name"
echo 262144 >"/sys/fs/cgroup/cpu/$name/cpu.shares"
(
	echo "$BASHPID" >"/sys/fs/cgroup/cpu/$name/cgroup.procs"
	exec "$@"
)
