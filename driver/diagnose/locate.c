/* From addresses in the allocator's code to functions and lines of its source. */
#include "diagnose.h"

/* Each address is looked up once, and many at a time, since that takes another program. */
static struct idmap number_of_address; /* from 1 */
static uintptr_t *addresses;
static struct answer {
    const struct source_place *places; /* Inlined code has several, innermost first. */
    size_t count;
} * answers;
static size_t asked, answered;

void locate_ask(const struct frames *frames)
{
    for (size_t i = 0; i < KIT_MIN(frames->count, MAX_FRAMES); i++) {
        uint32_t *const number = idmap_at(&number_of_address, frames->addresses[i]);
        if (*number > 0)
            continue;
        KIT_PUSH(addresses, asked, frames->addresses[i]);
        *number = (uint32_t)asked;
    }
}

bool locate_answer(const struct allocator *allocator)
{
    size_t count;
    if (answered == asked)
        return true;
    const struct source_place *const places =
        system_find_source(allocator->code, addresses + answered, asked - answered, &count);
    answers = kit_resize(answers, asked, sizeof *answers);
    memset(answers + answered, 0, (asked - answered) * sizeof *answers);
    for (size_t i = count; i-- > 0;) {
        struct answer *const answer =
            &answers[answered + KIT_MIN(places[i].address_number, asked - answered - 1)];
        *answer = (struct answer){&places[i], answer->count + 1};
    }
    answered = places ? asked : answered;
    return places != NULL;
}

static struct answer answer_for(const struct frames *frames, size_t index)
{
    return answers[*idmap_at(&number_of_address, frames->addresses[index]) - 1];
}

/* A return address that was taken on trust may repeat the frame before it or the one after. */
static bool is_second_stale(const struct frames *frames)
{
    const struct answer first = answer_for(frames, 0), second = answer_for(frames, 1);
    return (frames->count > 2 && frames->addresses[1] == frames->addresses[2]) ||
           (first.count > 0 && second.count > 0 && /* Their last places are the real functions. */
            strcmp(first.places[first.count - 1].function,
                   second.places[second.count - 1].function) == 0);
}

struct stack locate_stack(const struct frames *frames, const struct allocator *allocator)
{
    struct stack stack = {0};
    locate_ask(frames);
    stack.lacks_tool = !locate_answer(allocator);
    for (size_t i = 0; !stack.lacks_tool && i < KIT_MIN(frames->count, MAX_FRAMES); i++) {
        const struct answer answer = answer_for(frames, i);
        if (i == 1 && frames->second_may_be_stale && is_second_stale(frames))
            continue;
        for (size_t at = 0; at < answer.count && stack.count < KIT_COUNT(stack.places); at++) {
            struct source_place place = answer.places[at];
            const bool is_own = allocator_has_file(allocator, place.file);
            place.file = files_name(place.file);
            if (is_own)
                stack.places[stack.count++] = place;
            else if (stack.count == 0)
                stack.callee = place.function;
        }
    }
    return stack;
}

const char *locate_source_text(struct source_place place, const struct allocator *allocator)
{
    char *rest = files_read(allocator->path), *text = NULL;
    while (place.line-- > 0)
        text = strsep(&rest, "\n");
    if (!text || strcmp(files_name(place.file), files_name(allocator->source)) != 0)
        return "";
    text[strcspn(text, "\r")] = '\0';
    return text + strspn(text, " \t");
}

char *locate_quote(struct source_place place, const struct allocator *allocator)
{
    const char *const text = locate_source_text(place, allocator);
    if (strcmp(place.file, files_name(allocator->source)) == 0)
        place.file = allocator_source(allocator);
    return place.line > 0
               ? kit_format("%s:%ld%s%.200s", place.file, place.line, text[0] ? ":    " : "", text)
               : kit_format("%s", place.file);
}

void locate_print(FILE *out, const struct frames *frames, const struct allocator *allocator)
{
    enum { MOST_SHOWN = 5 };
    const struct stack stack = locate_stack(frames, allocator);
    if (stack.lacks_tool)
        fprintf(out, "Install %s to see the function and line here.\n", system_symbolizer);
    for (size_t i = 0; i < KIT_MIN(stack.count, MOST_SHOWN); i++) {
        const struct source_place place = stack.places[i];
        fprintf(out, "%s %s, %s\n", i > 0 ? "  called from" : "In", place.function,
                locate_quote(place, allocator));
    }
}
