/* Follows a failure back to the call that first broke the heap, and to the store that did it. */
#include "cause.h"

enum { ONE_BY_ONE = 48, MOST_FOLLOWED = 6, MOST_LINKS = 24 };

/* One wrong size makes all of these in turn, as later calls build on it. */
static bool breaks_chain(struct fault fault)
{
    return fault.kind <= FAULT_SHORT;
}

static const struct fault *find_same(const struct survey *survey, struct fault fault, bool is_loose)
{
    for (const struct fault *same = survey->faults; same < survey->faults + survey->fault_count;
         same++)
        if (is_loose && breaks_chain(fault) ? breaks_chain(*same)
                                            : same->kind == fault.kind && same->word == fault.word)
            return same;
    return NULL;
}

/* Looks for the fault at this moment, and brings it up to date if it is there. */
static bool is_present(struct image *image, struct fault *fault)
{
    const struct survey survey = survey_take(image);
    const struct fault *const same = find_same(&survey, *fault, true);
    const bool is_there = same != NULL;
    *fault = is_there ? *same : *fault;
    survey_free(survey);
    return is_there;
}

struct origin origin_of_unsound(struct image *image, size_t call, const struct access *moment)
{
    struct origin origin = {call, .has_fault = false};
    image_seek(image, image_first(image, call), call);
    const struct survey before = survey_take(image);
    image_seek(image, moment, call);
    const struct survey now = survey_take(image);
    for (size_t i = 0; !origin.has_fault && i < now.fault_count; i++) {
        const struct fault fault = origin.fault = now.faults[i];
        origin.has_fault = fault.kind <= FAULT_EPILOGUE && !find_same(&before, fault, false) &&
                           (fault.is_learnt ||
                            image_next(moment, image_end(image, call), fault.word, ACCESS_LOAD));
    }
    survey_free(before);
    survey_free(now);
    return origin;
}

/* What is searched: the ends of the calls, or else these moments of the origin's call. */
struct search {
    struct image *image;
    struct origin origin;
    const struct access **moments;
};

static bool is_present_at(struct search search, size_t index)
{
    if (!search.moments)
        image_seek_end(search.image, index);
    else if (search.origin.fault.kind == FAULT_KINDS)
        return origin_of_unsound(search.image, search.origin.call, search.moments[index]).has_fault;
    else
        image_seek(search.image, search.moments[index], search.origin.call);
    return is_present(search.image, &search.origin.fault);
}

/* A fault may come and go. It is there at `last`, and this is the index from which it stays. */
static size_t find_onset(struct search search, size_t last)
{
    size_t first = 0;
    for (size_t step = 1, tried = 0; first < last; tried++) {
        const size_t index = first > 0 ? (first + last) / 2 : last - KIT_MIN(step, last);
        if (is_present_at(search, index))
            last = index;
        else
            first = index + 1;
        step *= tried < ONE_BY_ONE ? 1 : 2;
    }
    return last;
}

struct origin origin_of_fault(struct image *image, struct fault fault, size_t seen)
{
    struct origin origin = {seen, fault, true};
    origin.call = find_onset((struct search){image, origin, NULL}, seen);
    image_seek_end(image, origin.call);
    is_present(image, &origin.fault);
    return origin;
}

/* Of the faults that a call met, the one that began first. */
static struct origin earliest_met(struct image *image, size_t call, bool meets_all)
{
    struct origin earliest = {call, .has_fault = false};
    image_seek_end(image, call - 1);
    const struct survey survey = survey_take(image);
    for (size_t i = 0, followed = 0; i < survey.fault_count && followed < MOST_FOLLOWED; i++) {
        const struct fault fault = survey.faults[i];
        if (fault.kind >= FAULT_LEAKED || !((meets_all && fault.is_learnt) || breaks_chain(fault) ||
                                            image_first_load(image, call, fault.word)))
            continue;
        const struct origin origin = origin_of_fault(image, fault, call - 1);
        earliest = origin.call < earliest.call ? origin : earliest;
        followed++;
    }
    survey_free(survey);
    return earliest;
}

struct origin origin_trace_back(struct image *image, size_t call, bool meets_all)
{
    struct origin origin = {call, .has_fault = false};
    for (int links = 0; origin.call > 0 && links < MOST_LINKS; links++) {
        const struct origin earlier = earliest_met(image, origin.call, meets_all && links == 0);
        if (!earlier.has_fault)
            break;
        origin = earlier;
    }
    return origin;
}

const struct access *origin_store(struct image *image, struct origin origin)
{
    const struct access **moments = NULL; /* the call's start, and then just after each store */
    size_t count = 0;
    KIT_PUSH(moments, count, image_first(image, origin.call));
    for (const struct access *at = moments[0]; at < image_end(image, origin.call); at++)
        if (at->kind == ACCESS_STORE || at->kind == ACCESS_PROGRAM)
            KIT_PUSH(moments, count, at + 1);
    const struct search search = {image, origin, moments};
    const size_t onset = is_present_at(search, count - 1) ? find_onset(search, count - 1) : 0;
    const struct access *const store = onset > 0 ? moments[onset] - 1 : NULL;
    free(moments);
    return store;
}
