#include "summary.h"

#include "base/memory.h"

static void print_value(const cJSON *value, FILE *file)
{
    if (cJSON_IsString(value))
        fputs(value->valuestring, file);
    if (cJSON_IsNumber(value))
        fprintf(file, "%.12g", value->valuedouble + 0.0); /* the sum turns -0 into 0 */
    for (const cJSON *item = value->child; item; item = item->next) {
        print_value(item, file);
        if (item->next)
            fputc(',', file);
    }
}

void print_totals(const cJSON *summary, FILE *file)
{
    for (const cJSON *value = summary->child; value; value = value->next)
        if (cJSON_IsNumber(value) || cJSON_IsNumber(value->child)) {
            fprintf(file, "%s ", value->string);
            print_value(value, file);
            fputc('\n', file);
        }
}

void print_bodies(const cJSON *summary, FILE *file)
{
    static const char *const keys[] = {"name", "kind", "nodes", "tets", "pieces", "mass", "parts"};
    for (size_t k = 0; k < FEM_COUNT(keys); k++)
        fprintf(file, "%s%s", k ? "\t" : "# ", keys[k]);
    fputc('\n', file);
    for (cJSON *body = cJSON_GetObjectItem(summary, "body_list")->child; body; body = body->next)
        for (size_t k = 0; k < FEM_COUNT(keys); k++) {
            print_value(cJSON_GetObjectItem(body, keys[k]), file);
            fputc(k + 1 < FEM_COUNT(keys) ? '\t' : '\n', file);
        }
}

void print_history(const cJSON *summary, FILE *file)
{
    for (cJSON *line = cJSON_GetObjectItem(summary, "history")->child; line; line = line->next)
        fprintf(file, "%s\n", line->valuestring);
}

void print_json(const cJSON *summary, FILE *file)
{
    char *text = cJSON_Print(summary);
    fprintf(file, "%s\n", text);
    cJSON_free(text);
}
