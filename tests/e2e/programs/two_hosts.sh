#!/usr/bin/env bash
# two_hosts.sh COMMAND...: runs a launcher beside two hosts, node1 and node2, which are namespaces
# on a private bridge. Call it inside `unshare --net --mount`; give it to the launcher as its ssh.
# Each host sees the folder of its own name as local/, and node2's clocks are wrong.
set -euo pipefail

if [[ -z ${TWO_HOSTS_FOLDER:-} ]]; then
    export TWO_HOSTS_FOLDER=$PWD
    mount -t tmpfs tmpfs /run
    ip link set lo up
    ip link add name fabric type bridge
    ip address add 10.77.0.254/24 dev fabric
    ip link set fabric up
    printf '127.0.0.1 localhost\n10.77.0.254 %s\n' "$(hostname)" >hosts
    for number in 1 2; do
        host=node$number
        mkdir -p "$host" local
        echo "10.77.0.$number $host" >>hosts
        ip netns add "$host"
        ip link add "$host" type veth peer name fabric netns "$host"
        ip link set "$host" master fabric up
        ip -n "$host" address add "10.77.0.$number/24" dev fabric
        ip -n "$host" link set fabric up
        ip -n "$host" link set lo up
    done
    mount --bind hosts /etc/hosts
    exec "$@"
fi

while [[ $1 == -* ]]; do shift; done
host=$1
shift
cd "$TWO_HOSTS_FOLDER"
clocks=()
[[ $host == node1 ]] || clocks=(--time --fork --monotonic 86400 --boottime 86400)
exec ip netns exec "$host" unshare --uts "${clocks[@]}" \
    sh -c "hostname $host && mount --bind $host local && $*"
