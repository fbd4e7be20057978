/* Files appear whole or not at all. */
#include "common/testing.h"
#include "tool/output.h"
#include "tool/temporary.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

static void enter_new_folder(void)
{
    char folder[] = "/tmp/fempipe-test-XXXXXX";
    EXPECT(mkdtemp(folder) && chdir(folder) == 0);
}

/* Removes the current folder, which must hold this many files. */
static void leave_folder(size_t expected)
{
    char path[256];
    size_t count = 0;
    DIR *folder = opendir(".");
    EXPECT(folder && getcwd(path, sizeof path));
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        count += unlink(entry->d_name) == 0;
    closedir(folder);
    EXPECT(chdir("/") == 0 && rmdir(path) == 0 && count == expected);
}

static bool holds(const char *path, const char *text)
{
    char found[32] = {0};
    FILE *file = fopen(path, "r");
    bool same = file && fgets(found, sizeof found, file) && strcmp(found, text) == 0;
    if (file)
        fclose(file);
    return same;
}

static fem_status write_file(const char *path, fem_output_kind kind, const char *text,
                             fem_status outcome, fem_error *err)
{
    fem_output output;
    FEM_TRY(fem_output_open(&output, path, kind, err));
    fputs(text, output.file);
    fflush(output.file);
    EXPECT(strncmp(path, "/dev/", 5) == 0 || !holds(path, text));
    return fem_output_close(&output, outcome, err);
}

static void test_a_failure_leaves_the_old_file_and_nothing_else(void **state)
{
    (void)state;
    fem_error err;
    enter_new_folder();
    EXPECT_OK(write_file("a", FEM_OUTPUT_BINARY, "old", FEM_OK, &err));
    EXPECT(write_file("a", FEM_OUTPUT_BINARY, "new", FEM_NUMERICAL, &err) == FEM_NUMERICAL);
    EXPECT(holds("a", "old"));
    leave_folder(1);
}

static void test_a_failed_recording_is_kept_beside_the_old_one(void **state)
{
    (void)state;
    fem_error err;
    enter_new_folder();
    EXPECT_OK(write_file("a", FEM_OUTPUT_RECORDING, "old", FEM_OK, &err));
    EXPECT(access("a.part", F_OK) != 0);
    EXPECT(write_file("a", FEM_OUTPUT_RECORDING, "new", FEM_NUMERICAL, &err) == FEM_NUMERICAL);
    EXPECT(holds("a", "old") && holds("a.part", "new"));
    leave_folder(2);
}

static void test_replacing_keeps_links_and_permissions(void **state)
{
    (void)state;
    fem_error err;
    struct stat about;
    enter_new_folder();
    EXPECT_OK(write_file("a", FEM_OUTPUT_TEXT, "old", FEM_OK, &err));
    EXPECT(chmod("a", 0640) == 0 && symlink("a", "link") == 0);
    EXPECT_OK(write_file("link", FEM_OUTPUT_TEXT, "new", FEM_OK, &err));
    EXPECT(holds("a", "new") && stat("a", &about) == 0 && (about.st_mode & 0777) == 0640);
    EXPECT(lstat("link", &about) == 0 && S_ISLNK(about.st_mode));
    leave_folder(2);
}

static void test_a_write_that_cannot_succeed_is_a_system_failure(void **state)
{
    (void)state;
    fem_error err;
    enter_new_folder();
    EXPECT_FAILURE(write_file("/dev/full", FEM_OUTPUT_TEXT, "x", FEM_OK, &err), FEM_SYSTEM,
                   "No space");
    EXPECT_FAILURE(write_file("no/a", FEM_OUTPUT_TEXT, "x", FEM_OK, &err), FEM_SYSTEM,
                   "no/a: No such");
    EXPECT_FAILURE(write_file(".", FEM_OUTPUT_TEXT, "x", FEM_OK, &err), FEM_SYSTEM, "directory");
    leave_folder(0);
}

static void test_a_signal_can_remove_every_temporary_file(void **state)
{
    (void)state;
    fem_error err;
    fem_output first, second;
    enter_new_folder();
    EXPECT_OK(fem_output_open(&first, "a", FEM_OUTPUT_TEXT, &err));
    EXPECT_OK(fem_output_open(&second, "b", FEM_OUTPUT_BINARY, &err));
    fem_temporary_remove_all();
    leave_folder(0);
    fem_output_close(&first, FEM_SYSTEM, &err);
    fem_output_close(&second, FEM_SYSTEM, &err);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_failure_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(test_a_failed_recording_is_kept_beside_the_old_one),
        cmocka_unit_test(test_replacing_keeps_links_and_permissions),
        cmocka_unit_test(test_a_write_that_cannot_succeed_is_a_system_failure),
        cmocka_unit_test(test_a_signal_can_remove_every_temporary_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
