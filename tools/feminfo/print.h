/* The ways to print a summary. */
#ifndef FEMINFO_PRINT_H
#define FEMINFO_PRINT_H

#include <cjson/cJSON.h>
#include <stdio.h>

void print_totals(const cJSON *summary, FILE *file);  /* `key value` lines */
void print_bodies(const cJSON *summary, FILE *file);  /* a row for each, with tabs between */
void print_history(const cJSON *summary, FILE *file); /* a command a line */
void print_json(const cJSON *summary, FILE *file);

#endif
