/* The contents of a stream, as a JSON tree. */
#ifndef FEMINFO_SUMMARY_H
#define FEMINFO_SUMMARY_H

#include "body/playback.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* Describes the playback at its current frame: numbers totalled over the bodies called `name` (or
 * all, for NULL), then "body_list" and "history". Add to an object, and cJSON_Delete it. */
fem_status summary_make(cJSON *summary, const fem_playback *playback, const char *name,
                        bool vibrations, fem_error *err);

void print_totals(const cJSON *summary, FILE *file);  /* `key value` lines */
void print_bodies(const cJSON *summary, FILE *file);  /* a row for each, with tabs between */
void print_history(const cJSON *summary, FILE *file); /* a command a line */
void print_json(const cJSON *summary, FILE *file);

#endif
