/* The simulated heap: everything that any edition of the lab offers to an allocator. */
#ifndef MEMLIB_H
#define MEMLIB_H

#include <unistd.h> /* Files written for the handouts rely on this. */
#if !defined(MM_EDITION) || MM_EDITION == 2016
#include <stdbool.h>
#include <stdint.h>
#endif

void mem_init(void);
void mem_deinit(void);
void mem_reset_brk(void);

/* Extends the heap and returns its old end, or sets ENOMEM and returns (void *)-1. */
#if defined(MM_EDITION) && MM_EDITION != 2016
#define mem_sbrk mem_sbrk_int /* Before 2016 it took an int. */
#else
void *mem_sbrk(intptr_t increment);
#endif
void *mem_sbrk_int(int increment);

void *mem_heap_lo(void); /* the first byte */
void *mem_heap_hi(void); /* the last byte */
size_t mem_heapsize(void);
size_t mem_pagesize(void);

/* Earlier editions leave these names free for the allocator's own use. */
#if !defined(MM_EDITION) || MM_EDITION == 2016
void *mem_memcpy(void *to, const void *from, size_t length);
void *mem_memset(void *to, int byte, size_t length);
uint64_t mem_read(const void *from, size_t length);
void mem_write(void *to, uint64_t value, size_t length);
void hprobe(void *payload, int offset, size_t count); /* prints those bytes */

void *mm_sbrk(intptr_t increment);
void *mm_heap_lo(void);
void *mm_heap_hi(void);
size_t mm_heapsize(void);
size_t mm_pagesize(void);
void *mm_memcpy(void *to, const void *from, size_t length);
void *mm_memset(void *to, int byte, size_t length);
#endif

#endif
