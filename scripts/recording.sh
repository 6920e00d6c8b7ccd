# Shared by the scripts that record whole runs of real programs. Needs $out, an absolute folder.
# It moves to a scratch folder, where `text` is a few MB of the system's headers and $kit is the kit.

kit=$PWD
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2
cat /usr/include/*.h /usr/include/linux/*.h | head -n 100000 >text

# record NAME COMMAND...: writes $out/NAME.rep, cut at $ops ops. A missing program is passed over.
record() {
    name=$1
    shift
    env -i PATH=/usr/local/bin:/usr/bin:/bin HOME="$work" "$kit/mmtrace" record \
        -o "$out/$name.rep" --max-ops "$ops" -- "$@" >/dev/null </dev/null
    [ -f "$out/$name.rep" ] || echo "$name was not recorded" >&2
}
