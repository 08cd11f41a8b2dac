#!/usr/bin/env bash
# Runs the program over each kind of bad link.
source "$(dirname "$0")/jobs.sh"

[[ ${UCX_TLS:-} != *verbs* ]] || skip "it spoils the test hosts' TCP link, which verbs don't use"
for tool in nft vde_switch wirefilter; do
    command -v "$tool" > /dev/null || skip "$tool is missing; Debian has it in nftables, vde-switch or vde-wirefilter"
done
[[ -w /dev/net/tun ]] || skip "a slow link needs /dev/net/tun"

# The launcher starts with the two words that make the test hosts, and the link is spoilt inside them.
plain=("${mpirun[@]}")
over() {
    mpirun=("${plain[@]:0:2}" "$(dirname "$0")/spoil-link" "$1" "${plain[@]:2}")
}

over slow
survives '^round trip: [1-9][0-9]+ ms' "$1"
over lossy
survives 'counter packets [1-9]' "$1"
over interrupted
survives 'counter packets [1-9]' "$1"
over cut
lost='osc ext: (lost the connection to rank|a message to another process failed|a one-sided transfer failed)'
dies "$lost" "$1"
# UCX 1.18 connects within the call that makes an endpoint.
dies "$lost|osc ext: UCX cannot reach rank" "$1" before-contact
