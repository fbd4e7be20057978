/* cmocka, and assertions in this project's terms. */
#ifndef TESTS_COMMON_TESTING_H
#define TESTS_COMMON_TESTING_H

#include "base/status.h"
#include "base/vec.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka jumps out of a failed test without telling an analyser; the abort tells it. */
#define FAIL_UNLESS(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define EXPECT(condition) FAIL_UNLESS(condition, "%s", #condition)

/* These two need a fem_error called `err`. */
#define EXPECT_OK(call) FAIL_UNLESS((call) == FEM_OK, "%s", err.message)
#define EXPECT_FAILURE(call, status, words)                                                        \
    do {                                                                                           \
        EXPECT((call) == (status));                                                                \
        FAIL_UNLESS(strstr(err.message, words), "no '%s' in: %s", words, err.message);             \
    } while (0)

#define EXPECT_NEAR(value, expected, tolerance)                                                    \
    FAIL_UNLESS(fabs((double)(value) - (expected)) <= (tolerance), "%s is %.17g, expected %.17g",  \
                #value, (double)(value), (double)(expected))
#define EXPECT_NEAR_VEC(value, expected, tolerance)                                                \
    EXPECT_NEAR(fem_distance(value, expected), 0, tolerance)

#endif
