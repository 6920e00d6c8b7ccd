#!/bin/sh
# Usage: policy.sh FLAG=value...   prints the compiler options for a policy, or says what is wrong
#        policy.sh --names         prints the flags
#        policy.sh --all           prints every policy of mm.c, with a few of each number
# This is the one list of the flags outside mm.c.

flags='LIST FIT ORDER LINKS FOOTERS PLACE SPLIT CHUNK'

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

# Sets $values. A number of bytes also has a $least, and its values are only examples.
look_up() {
    least=
    case $1 in
    POLICY) values='default tuned' ;;
    LIST) values='implicit explicit segregated' ;;
    FIT) values='first next best good worst' ;;
    ORDER) values='lifo fifo address' ;;
    LINKS) values='offset pointer' ;;
    FOOTERS) values='free all' ;;
    PLACE) values='tight textbook' ;;
    SPLIT) least=16 values='16 72' ;;
    ALIGNMENT) values='8 16' ;;
    EDITION) values='classic 2013 2016' ;;
    CHUNK) least=0 values='0 1001 4096' ;;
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
    if [ "$least" ]; then
        bytes=${1#*=} most=1073741824
        case $bytes in
        '' | *[!0-9]* | 0?* | ???????????*) ;; # C would read 010 as eight.
        *) [ "$bytes" -lt $least ] || [ "$bytes" -gt $most ] || return 0 ;;
        esac
        refuse "$1 is not valid. ${1%%=*} is a number of bytes from $least to $most, in plain digits."
    fi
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
    POLICY=default | ALIGNMENT=* | EDITION=*) ;; # These two are only checked here.
    *) options="$options -D$setting" ;;
    esac
done

for option in $options; do
    case $option,$options in
    -DMM_TUNED,* | -DLINKS=*) ;;
    *-DMM_TUNED*) refuse "POLICY=tuned makes every choice itself but LINKS, so it cannot take ${option#-D}." ;;
    esac
done
! orders_no_list "$options" ||
    refuse "LIST=implicit has no list to insert into, so its only ORDER is address." \
        "ORDER=lifo and ORDER=fifo go with LIST=explicit or LIST=segregated."
echo "$options"
