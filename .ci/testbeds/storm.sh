#!/usr/bin/env bash
# A throwaway Storm 2.8 with vrb's hook: ZooKeeper, Nimbus, and supervisors of one
# slot each in the cgroups $VRB_CGROUP/slot1, /slot2 and so on. Needs root and cgroup v1.
#
#   storm.sh up DIR [SLOTS]   starts it, with no topology, and prints the client's environment
#   storm.sh down DIR         stops it; DIR and its logs are kept
#
# Storm listens on every interface, so the cluster has a network namespace of its
# own, and clients run under `nsenter --net=$VRB_NETNS`. There Nimbus is on port
# 6627. Of the 4 slots that are the default, slot N is on 670N and its hook on 770N.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=lib.sh
source "$here/lib.sh"

jars=${XDG_CACHE_HOME:-$HOME/.cache}/vrb/storm/$(sha256sum <"$here/storm.pom.xml" | cut -c1-8)
PATH=$PATH:/usr/sbin
# Only the workers do enough to repay an optimising compiler and a parallel collector.
light=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m)

up() {
	[[ ! -d /sys/fs/cgroup/cpu/$name ]] || die "$dir is already up"
	need javac:default-jdk-headless mvn:maven ip:iproute2
	fetch
	make_home
	trap '(($? == 0)) || down' EXIT
	mkdir /sys/fs/cgroup/cpu/"$name"
	# The highest weight: latency is measured, whatever else the machine is doing.
	echo 262144 >"/sys/fs/cgroup/cpu/$name/cpu.shares"
	ip netns add "$name"
	nsenter --net="/run/netns/$name" ip link set lo up

	start zookeeper command.DevZookeeper
	await zookeeper 2181
	start nimbus daemon.nimbus.Nimbus
	await nimbus 6627
	for ((n = 1; n <= slots; n++)); do
		start "slot$n" daemon.supervisor.Supervisor "supervisor.slots.ports=[$((6700 + n))],supervisor.thrift.port=$((6800 + n))"
	done
	for ((n = 1; n <= slots; n++)); do
		await "slot$n" $((6800 + n))
	done

	echo "export STORM_HOME=$home"
	echo "export VRB_NETNS=/run/netns/$name"
	echo "export VRB_CGROUP=/$name"
}

down() {
	remove_cgroups
	[[ ! -e /run/netns/$name ]] || ip netns delete "$name"
}

fetch() {
	[[ ! -e $jars/.complete ]] || return 0
	mvn -B -q -f "$here/storm.pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
		-DincludeScope=runtime -DoutputDirectory="$jars" >&2
	touch "$jars/.complete"
}

make_home() {
	rm -rf "$home"
	mkdir -p "$home"/{conf,extlib,log4j2}
	ln -s "$jars" "$home/lib"
	ln -s "$jars" "$home/lib-worker"
	STORM_HOME=$home "$here/../../examples/storm/hook/build.sh" "$home/extlib/vrb-storm-hook.jar"
	cat >"$home/conf/storm.yaml" <<-EOF
		topology.auto.task.hooks: [vrb.storm.LatencyHook]
		topology.stats.sample.rate: 1.0

		storm.local.hostname: 127.0.0.1
		storm.zookeeper.servers: [127.0.0.1]
		nimbus.seeds: [127.0.0.1]
		dev.zookeeper.path: $home/zookeeper
		nimbus.monitor.freq.secs: 2
		executor.metrics.frequency.secs: 10
		worker.childopts: -Xmx512m -XX:+UseSerialGC -XX:-UsePerfData
		topology.worker.logwriter.childopts: ${light[*]}
	EOF
	log_to '<Console name="log"><PatternLayout pattern="%d %p %c{1} %m%n"/></Console>' >"$home/log4j2/cluster.xml"
	log_to "<File name=\"log\" fileName=\"$dir/worker-\${sys:worker.port}.log\"><PatternLayout pattern=\"%d %p %c{1} %m%n\"/></File>" \
		>"$home/log4j2/worker.xml"
}

# log_to APPENDER
log_to() {
	echo "<Configuration><Appenders>$1</Appenders>"
	echo '<Loggers><Root level="info"><AppenderRef ref="log"/></Root></Loggers></Configuration>'
}

# start DAEMON CLASS [OPTIONS]
start() {
	(
		for cgroup in /sys/fs/cgroup/{cpu,cpuacct}/"$name/$1"; do
			mkdir -p "$cgroup"
			echo "$BASHPID" >"$cgroup/cgroup.procs"
		done
		cd "$home"
		# nsenter, because `ip netns exec` hides /sys/fs/cgroup.
		exec setsid nsenter --net="/run/netns/$name" java "${light[@]}" -cp "$home/lib/*:$home/conf" \
			-Dstorm.home="$home" -Dstorm.log.dir="$home/logs" -Dlog4j.configurationFile="$home/log4j2/cluster.xml" \
			-Djava.io.tmpdir="$home" -Dstorm.options="storm.local.dir=$home/$1${3:+,$3}" "org.apache.storm.$2"
	) </dev/null >"$dir/$1.log" 2>&1 &
	daemons[$1]=$!
	disown
}

# await DAEMON PORT
await() {
	local deadline=$((SECONDS + 120))
	until [[ $(nsenter --net="/run/netns/$name" ss -Hltn "sport = $2") ]]; do
		kill -0 "${daemons[$1]}" 2>/dev/null || die "$1 exited; see $dir/$1.log"
		((SECONDS < deadline)) || die "$1 does not listen on port $2; see $dir/$1.log"
		sleep 0.2
	done
}

[[ ($# == 2 && $1 =~ ^(up|down)$) || ($# == 3 && $1 == up && $3 =~ ^[1-9]$) ]] || die "usage: up DIR [SLOTS, from 1 to 9] | down DIR"
((EUID == 0)) || die "needs root"
[[ -d /sys/fs/cgroup/cpu && -d /sys/fs/cgroup/cpuacct ]] || die "needs cgroup v1"
dir=$(realpath -m "$2")
[[ $dir =~ ^[[:alnum:]/._-]{2,}$ ]] || die "DIR must be a plain path, as Storm splits others"
slots=${3:-4}
home=$dir/storm
name=vrb-storm-$(sha256sum <<<"$dir" | cut -c1-8)
declare -A daemons
"$1"
