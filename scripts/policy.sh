#!/bin/sh
# Usage: policy.sh FLAG=value...   prints the compiler options for a policy, or says what is wrong
#        policy.sh --names         prints the flags
#        policy.sh --all           prints every policy of mm.c, one a line
# This is the one list of the flags outside mm.c.

flags='LIST FIT ORDER LINKS FOOTERS PLACE'

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

# Sets $values.
look_up() {
    case $1 in
    POLICY) values='default tuned' ;;
    LIST) values='implicit explicit segregated' ;;
    FIT) values='first next best' ;;
    ORDER) values='lifo fifo address' ;;
    LINKS) values='offset pointer' ;;
    FOOTERS) values='free all' ;;
    PLACE) values='tight textbook' ;;
    *) refuse "$1: no such flag. The flags are: POLICY $flags" ;;
    esac
}

orders_no_list() {
    case $1 in
    *LIST=implicit*ORDER=?ifo* | *ORDER=?ifo*LIST=implicit*) return 0 ;;
    esac
    return 1
}

# combine CHOSEN FLAG...: every way to add these flags to those chosen.
combine() {
    if [ $# = 1 ]; then
        orders_no_list "$1" || echo $1
        return
    fi
    look_up "$2"
    for value in $values; do
        combine "$1 $2=$value" ${flags#*$2}
    done
}

require_valid() {
    look_up "${1%%=*}"
    for known in $values; do
        [ "${1%%=*}=$known" != "$1" ] || return 0
    done
    refuse "$1 is not valid. ${1%%=*} is one of: $values"
}

case $1 in
--names) echo POLICY $flags && exit ;;
--all) combine '' $flags && exit ;;
esac

options=
for setting; do
    require_valid "$setting"
    case $setting in
    POLICY=tuned) options="$options -DMM_TUNED" ;; # Only tuned/tuned.c accepts it.
    POLICY=default) ;;
    *) options="$options -D$setting" ;;
    esac
done

case $options in
*-D*-DMM_TUNED* | *-DMM_TUNED*-D*)
    refuse "POLICY=tuned makes every choice itself. Use it alone, or else use any of: $flags"
    ;;
esac
! orders_no_list "$options" ||
    refuse "LIST=implicit has no list to insert into, so its only ORDER is address." \
        "ORDER=lifo and ORDER=fifo go with LIST=explicit or LIST=segregated."
echo "$options"
