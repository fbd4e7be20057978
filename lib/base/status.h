/* How the library reports failure: a class, and a message with the cause and the remedy. */
#ifndef FEM_BASE_STATUS_H
#define FEM_BASE_STATUS_H

/* The values are the programs' exit statuses. */
typedef enum {
    FEM_OK = 0,
    FEM_BAD_INPUT = 1,
    FEM_USAGE = 2,
    FEM_SYSTEM = 3,
    FEM_NUMERICAL = 4,
} fem_status;

typedef struct {
    char message[1024];
} fem_error;

#define FEM_PRINTF(string, first) __attribute__((format(printf, string, first)))

void fem_error_set(fem_error *err, const char *format, ...) FEM_PRINTF(2, 3);

/* Puts "CONTEXT: " before the message that is already there. */
void fem_error_prefix(fem_error *err, const char *format, ...) FEM_PRINTF(2, 3);

/* Each sets the message and yields `status`. As macros they let an analyser see that value. */
#define fem_fail(err, status, ...) (fem_error_set((err), __VA_ARGS__), (fem_status)(status))
#define fem_fail_within(err, status, ...)                                                          \
    (fem_error_prefix((err), __VA_ARGS__), (fem_status)(status))

/* Returns from the calling function when `call` fails. For functions with nothing to release. */
#define FEM_TRY(call)                                                                              \
    do {                                                                                           \
        fem_status tried_ = (call);                                                                \
        if (tried_ != FEM_OK)                                                                      \
            return tried_;                                                                         \
    } while (0)

#endif
