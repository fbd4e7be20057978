/* Building chains as the command line does, and sampling them. */
#ifndef TESTS_FEMWARP_COMMAND_H
#define TESTS_FEMWARP_COMMAND_H

#include "chain.h"
#include "common/random.h"
#include "common/testing.h"
#include "lattice/lattice.h"

/* `value` must outlive the chain. */
void add_option(chain *c, const char *name, const char *value);

/* The same with a file that holds `text`. */
void add_file(chain *c, const char *name, const char *text);

/* For a model that fills the cube from -1 to 1. Returns whether it had nothing to note. */
bool prepare(chain *c);

/* Compares the chain's Jacobian with differences of its moves, all through that cube. */
void expect_true_jacobians(const chain *c, double amount, double tolerance);

#endif
