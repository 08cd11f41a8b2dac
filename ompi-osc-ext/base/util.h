/* Small things that every layer uses. */
#ifndef EXT_BASE_UTIL_H
#define EXT_BASE_UTIL_H

#include <stddef.h>
#include <stdint.h>

#define EXT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define EXT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define EXT_INLINE static inline __attribute__((always_inline))
#define EXT_OUT_OF_LINE __attribute__((noinline))
#define EXT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define EXT_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define EXT_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define EXT_VECTORISED
#endif

#ifdef __powerpc64__
#define EXT_CACHE_LINE 128
#else
#define EXT_CACHE_LINE 64
#endif

static inline size_t ext_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t ext_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* `unit` is a power of two. */
static inline size_t ext_round_up(size_t value, size_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

/* A bijection that spreads every bit over the word. */
static inline uint64_t ext_mix(uint64_t value)
{
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    return value ^ value >> 32;
}

static inline uint64_t ext_hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = ext_mix(hash + (unsigned char)*text);
    return hash;
}

/* Whether a counter that wraps has got to `mark`. */
static inline _Bool ext_reached(uint32_t counter, uint32_t mark)
{
    return (int32_t)(counter - mark) >= 0;
}

#endif
