# Prints `source` with the .c files that it includes in place, its flags settled, and the names and
# rules of `edition`. The input has the flags' values, as scripts/handin.sh describes.

function paste(name,    file, line) {
    file = "scripts/handin/" name
    while ((getline line <file) > 0)
        print line
}

function print_flags(    i) {
    print "/* `make handin` has settled them. */"
    print "#define MM_POLICY " policy
    print "#define MM_COUNT_SEARCHES 0"
    print "#define MM_PLAIN_SEARCH 0"
    for (i = 1; i <= flag_count; i++)
        if (value[flags[i]] ~ /^[0-9]/)
            print "#define " flags[i] " " value[flags[i]]
    print ""
}

function print_guard(    i) {
    printf "#if defined(MM_TUNED)"
    for (i = 1; i <= flag_count; i++)
        printf "%s|| defined(%s)", i % 4 ? " " : " \\\n    ", flags[i]
    print "\n#error \"This file's policy is fixed. For another, run make handin again.\"\n#endif\n"
}

# What stands in place of a header of the handout's, or follows it.
function print_include(line) {
    if (line ~ /"config.h"/ && alignment)
        return
    if (line ~ /"mm.h"/ && edition != "classic") {
        paste("head-" edition ".inc")
        paste("names.inc")
    } else {
        print line
    }
    if (line ~ /"mm.h"/ && alignment)
        print "\n#undef ALIGNMENT\n#define ALIGNMENT " alignment
}

function translate(line,    name) {
    for (name in value)
        gsub("CHOICE[(]" name "_, " name "[)]", name "_" value[name], line)
    for (name in public)
        gsub(name "[(]", public[name] "(", line)
    if (edition == "2016")
        sub(/typedef int sbrk_step/, "typedef intptr_t sbrk_step", line)
    return line
}

function copy(file,    line, word, in_flags) {
    while ((getline line <file) > 0) {
        split(line, word, /[ "]+/)
        if (word[1] word[2] == "#ifdefMM_TUNED") { # The flags' macros run from here to the first enum.
            print_flags()
            in_flags = 1
        }
        in_flags = in_flags && word[1] != "enum"
        if (in_flags)
            continue
        if (line ~ /^#include ".*\.c"/)
            copy(word[2])
        else if (line ~ /^#include "/)
            print_include(line)
        else if (word[1] != "team_t" || edition == "classic")
            print translate(line)
    }
}

/^@"MM_POLICY"/ {
    policy = substr($0, length($1) + 2)
    gsub(/" *"/, "", policy)
    next
}

/^@"/ {
    flags[++flag_count] = substr($1, 3, length($1) - 3)
    value[flags[flag_count]] = $2
}

END {
    if (edition != "classic") {
        split("malloc free realloc calloc", calls, " ")
        for (i in calls)
            public["mm_" calls[i]] = calls[i]
        if (edition == "2013")
            public["mm_checkheap"] = "heap_is_sound"
        else
            public["mm_init"] = "init_heap"
    }
    print_guard()
    copy(source)
    if (edition != "classic")
        paste("tail-" edition ".inc")
}
