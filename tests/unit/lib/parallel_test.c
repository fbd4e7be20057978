#include "base/memory.h"
#include "base/parallel.h"
#include "base/thread_pool.h"
#include "common/testing.h"

#include <stdatomic.h>
#include <time.h>

enum { MOST_TASKS = 67 };

typedef struct {
    const fem_threads *threads;
    unsigned visits[MOST_TASKS][MOST_TASKS];
    atomic_uint arrived;
} fixture;

static void visit(void *context, size_t index)
{
    ((unsigned *)context)[index]++;
}

static void pause_for(long nanoseconds)
{
    nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}

static void test_each_task_runs_once_in_any_pool(void **state)
{
    (void)state;
    const size_t sizes[] = {1, 2, 5, 0};
    for (size_t s = 0; s <= FEM_COUNT(sizes); s++) {
        const fem_threads *threads = s < FEM_COUNT(sizes) ? fem_thread_pool_start(sizes[s]) : NULL;
        for (size_t round = 0; round < 3 * MOST_TASKS; round++) {
            unsigned visits[MOST_TASKS] = {0};
            fem_parallel_for(threads, round % MOST_TASKS, visit, visits);
            for (size_t i = 0; i < MOST_TASKS; i++)
                EXPECT(visits[i] == (i < round % MOST_TASKS));
        }
        fem_thread_pool_stop(threads);
    }
}

static void visit_row(void *context, size_t index)
{
    fixture *fix = context;
    fem_parallel_for(fix->threads, MOST_TASKS, visit, fix->visits[index]);
}

static void test_a_task_may_start_a_loop_of_its_own(void **state)
{
    (void)state;
    fixture fix = {.threads = fem_thread_pool_start(3)};
    fem_parallel_for(fix.threads, MOST_TASKS, visit_row, &fix);
    fem_thread_pool_stop(fix.threads);
    for (size_t i = 0; i < MOST_TASKS * MOST_TASKS; i++)
        EXPECT(fix.visits[i / MOST_TASKS][i % MOST_TASKS] == 1);
}

/* Ends only if every thread of the pool is in a task at once. */
static void meet(void *context, size_t index)
{
    fixture *fix = context;
    fix->arrived++;
    while (fix->arrived < fem_threads_count(fix->threads))
        pause_for(100000);
    fix->visits[0][index]++;
}

static void test_a_pool_that_has_gone_to_sleep_wakes(void **state)
{
    (void)state;
    fixture fix = {.threads = fem_thread_pool_start(4)};
    for (unsigned round = 1; round <= 3; round++) {
        pause_for(20000000);
        fix.arrived = 0;
        fem_parallel_for(fix.threads, fem_threads_count(fix.threads), meet, &fix);
        for (size_t i = 0; i < fem_threads_count(fix.threads); i++)
            EXPECT(fix.visits[0][i] == round);
    }
    fem_thread_pool_stop(fix.threads);
}

/* Ends only once the caller's loop has run. */
static void outlast_loop(void *context)
{
    fixture *fix = context;
    while (fix->arrived == 0)
        pause_for(100000);
    fix->visits[1][0]++;
}

static void test_a_deferred_job_runs_once_beside_the_loops(void **state)
{
    (void)state;
    for (size_t count = 1; count <= 3; count++) {
        fixture fix = {.threads = fem_thread_pool_start(count)};
        for (unsigned round = 1; round <= 50; round++) {
            fix.arrived = fem_threads_count(fix.threads) == 1;
            fem_thread_pool_defer(fix.threads, outlast_loop, &fix);
            fem_parallel_for(fix.threads, MOST_TASKS, visit, fix.visits[0]);
            fix.arrived = 1;
            fem_thread_pool_await(fix.threads);
            EXPECT(fix.visits[1][0] == round && fix.visits[0][MOST_TASKS - 1] == round);
        }
        fem_thread_pool_defer(fix.threads, outlast_loop, &fix);
        fem_thread_pool_stop(fix.threads);
        EXPECT(fix.visits[1][0] == 51);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_task_runs_once_in_any_pool),
        cmocka_unit_test(test_a_task_may_start_a_loop_of_its_own),
        cmocka_unit_test(test_a_pool_that_has_gone_to_sleep_wakes),
        cmocka_unit_test(test_a_deferred_job_runs_once_beside_the_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
