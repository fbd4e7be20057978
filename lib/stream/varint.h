/* Integers in as few bytes as they need (LEB128): seven bits a byte, the lowest first. */
#ifndef FEM_STREAM_VARINT_H
#define FEM_STREAM_VARINT_H

#include "base/memory.h"

#include <stdbool.h>

enum { FEM_VARINT_SIZE = 10 }; /* bytes, at most */

/* Returns the end of what it wrote. */
static inline uint8_t *fem_varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* A reader of bytes that are not trusted. Past the end it yields zeros, and is marked. */
typedef struct {
    const uint8_t *at, *end;
    bool overrun;
} fem_cursor;

static inline uint64_t fem_varint_get(fem_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

/* Zigzag coding: 0, -1, 1, -2 ... are 0, 1, 2, 3 ... */
static inline uint64_t fem_zigzag(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline int64_t fem_unzigzag(uint64_t code)
{
    return code & 1 ? -(int64_t)(code >> 1) - 1 : (int64_t)(code >> 1);
}

#endif
