#include "origin.h"

#include <stdlib.h>

#include "driver/support/text.h"
#include "driver/trace/suite.h"

const char *const origin_names[] = {"recorded", "synthetic", "other"};

/* Each is the "trace_checksum" that `mdriver --json -c TRACE` prints. */
static const char known_recordings[] =
    /* the kit's */
    "04f434ffdd0b452e e4159030b5c008ce a1e956e47729f7bf 1dd732761d86a433 1c5cbb33df4fd1c7 "
    "a9832d123d968a35 "
    /* the classic lab's amptjp, cccp, cp-decl and expr */
    "847a2a51fb377b0d 493219a943b62475 3dc4711e18c66481 077aa63583c434da "
    /* the 2016 lab's bdd, cbit and ngram */
    "a8324d78a0262e28 605017755bb168e9 e62b0922bf5787fe b8e633d543eacbf0 b441137fd0ed270a "
    "fc1633438a1c7b98 f7416c0160c45266 c0faeeb7ef2f0f44 c0a1397027eea2a9 6b01daeb6a37cf7c "
    "a4c61ba3d4597464 fd77a5428dceace2 664ee91025a93dde ";

static const char known_patterns[] =
    /* the kit's */
    "e5f4b7a5188985fc 1edebc9a832dac5c 6ae30f775770b11a 9ba09bbede97caf6 9e9c476d9d9cdcc4 "
    "6981b5472400078e e4edfddd47025ac3 a878f33578c8b558 38084c08d298e984 "
    /* the rest of the classic lab's */
    "b44905dfc42c5758 9324453e4d25d85d 76d84f9ae61eb3de d7cf791568431dfb 22ace8578479a9db "
    "116b590f698cacab 1ed36b7cb4741b39 cefc9b6e180afa3f 21d4522f467000ab "
    /* the 2016 lab's syn */
    "16f0d7a84ae8e5cc 7df71d49c1337a89 faf995e21ede0ba1 7d617015c4e9a8f7 f16bbd1df1cfd68e "
    "3d3b514445d9b7ac 331320d08639cdfb e2d5f1922ddd42e1 ba94b4a1c944a9a1 1c3c7c6a5585bcb5 ";

enum origin origin_of(struct trace *trace)
{
    char *const checksum = suite_checksum(&(struct suite){trace, 1, NULL});
    const bool is_pattern = text_has_word(known_patterns, checksum);
    const bool is_recording = text_has_word(known_recordings, checksum);
    free(checksum);
    if (is_pattern)
        return ORIGIN_SYNTHETIC;
    const bool is_recorded = is_recording || trace_recorded.recognise(trace->path, &trace_recorded);
    return is_recorded ? ORIGIN_RECORDED : ORIGIN_OTHER;
}
