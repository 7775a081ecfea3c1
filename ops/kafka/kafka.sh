#!/usr/bin/env bash
# Starts or stops a local Apache Kafka on loopback, from its Maven Central jars.
#
#   kafka.sh start [PROPERTY=VALUE...]     returns once the broker is ready; its topics outlive a stop
#   kafka.sh stop
#   kafka.sh fetch                         only downloads it; like start, exits 69 where a program is missing
#
# KAFKA_PORT (9092), KAFKA_CONTROLLER_PORT (19092) and KAFKA_DIR (.kafka/local) change the defaults.
# KAFKA_JAVA_OPTIONS go to the JVM, and KAFKA_FORMAT_OPTIONS (such as --add-scram) to the first start's formatting.
set -eufo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=$(cd "$here/../.." && pwd)/.kafka
jars=$cache/jars-$(cksum <"$here/pom.xml" | cut -d' ' -f1)
port=${KAFKA_PORT:-9092}
controller_port=${KAFKA_CONTROLLER_PORT:-19092}
dir=${KAFKA_DIR:-$cache/local}

fail() {
    echo "$1" >&2
    exit "${2:-1}"
}

# After a reboot the saved pid may be another program's, so its command line must name our folder.
running() {
    [ -f "$dir/pid" ] && [[ $(ps -ww -p "$(cat "$dir/pid")" -o args=) == *"$dir/server.properties"* ]]
}

fetch() {
    local version
    version=$(java -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || true
    [ "${version:-0}" -ge 17 ] ||
        fail "Apache Kafka needs Java 17 or newer: install it (apt install default-jre-headless, or brew install openjdk)." 69
    [ -d "$jars" ] && return
    command -v mvn >/dev/null ||
        fail "Maven is needed to download Apache Kafka: install it (apt install maven, or brew install maven)." 69
    echo "Downloading Apache Kafka (43 MB, once)..." >&2
    mvn --quiet --batch-mode --file "$here/pom.xml" dependency:copy-dependencies -DoutputDirectory="$jars.$$" >&2
    mv "$jars.$$" "$jars"
}

configure() {
    cat "$here/server.properties"
    printf '%s\n' \
        "listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller_port" \
        "controller.quorum.voters=1@127.0.0.1:$controller_port" \
        "log.dirs=$dir/data" "$@"
}

start() {
    command -v ps >/dev/null || fail "ps is needed to watch Apache Kafka: install it (apt install procps)." 69
    if running; then
        echo "Kafka is already running." >&2
        return
    fi
    fetch
    mkdir -p "$dir"
    configure "$@" >"$dir/server.properties"
    local java=(java -Xmx512m -XX:+UseSerialGC ${KAFKA_JAVA_OPTIONS:-} -cp "$jars/*"
        -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info)
    : >"$dir/log"
    if [ ! -f "$dir/data/meta.properties" ]; then
        "${java[@]}" kafka.tools.StorageTool format --cluster-id adrwatch-local-cluster --config "$dir/server.properties" \
            ${KAFKA_FORMAT_OPTIONS:-} >>"$dir/log" 2>&1 || fail "Kafka could not format $dir/data: see $dir/log."
    fi
    nohup "${java[@]}" kafka.Kafka "$dir/server.properties" >>"$dir/log" 2>&1 </dev/null &
    echo $! >"$dir/pid"
    until grep -q "Kafka Server started" "$dir/log"; do
        if grep -q "Address already in use" "$dir/log"; then
            stop
            fail "Port $port or $controller_port is taken: stop what holds it, or set KAFKA_PORT and KAFKA_CONTROLLER_PORT."
        fi
        kill -0 $! 2>/dev/null || fail "Kafka did not start: see $dir/log."
        sleep 0.2
    done
    echo "Kafka is running on 127.0.0.1:$port." >&2
}

stop() {
    if running; then kill "$(cat "$dir/pid")"; fi
    while running; do sleep 0.2; done
    rm -f "$dir/pid"
}

case ${1:-} in
start) start "${@:2}" ;;
stop) stop ;;
fetch) fetch ;;
*) fail "Usage: $0 start [PROPERTY=VALUE...] | stop | fetch" ;;
esac
