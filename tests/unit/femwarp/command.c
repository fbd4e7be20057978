#include "command.h"

#include <unistd.h>

void add_option(chain *c, const char *name, const char *value)
{
    fem_error err;
    fem_option_parser *parse = strcmp(name, "falloff") == 0 ? chain_option_falloff : chain_option;
    EXPECT_OK(parse(&(fem_option){name, .target = c}, value, &err));
}

void add_file(chain *c, const char *name, const char *text)
{
    const char *folder = getenv("TMPDIR");
    char *path = fem_format("%s/femwarp-XXXXXX", folder ? folder : "/tmp");
    int file = mkstemp(path);
    EXPECT(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text));
    close(file);
    add_option(c, name, path);
    unlink(path);
    free(path);
}

bool prepare(chain *c)
{
    fem_error err;
    fem_text notes = {0};
    fem_vec3 corners[] = {fem_vec(-1, -1, -1), fem_vec(1, 1, 1)};
    EXPECT_OK(chain_prepare(c, &(point_list){corners, 2, 2}, false, &notes, &err));
    free(notes.items);
    return notes.count == 0;
}

void expect_true_jacobians(const chain *c, double amount, double tolerance)
{
    const double h = 1e-5;
    fem_random random = {3};
    for (int trial = 0; trial < 300; trial++) {
        fem_vec3 point = test_random_vector(&random, 1),
                 way = fem_unit(test_random_vector(&random, 1));
        fem_mat3 jacobian;
        chain_move(c, point, amount, &jacobian);
        fem_vec3 change = fem_sub(chain_move(c, fem_add_scaled(point, h, way), amount, NULL),
                                  chain_move(c, fem_add_scaled(point, -h, way), amount, NULL));
        EXPECT_NEAR_VEC(fem_mat_apply(jacobian, way), fem_scale(change, 0.5 / h), tolerance);
    }
}
